import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import tables
from arena.errors import ArenaError
from arena.tables import csv_text, read_sheet

CLEAN = "name,team,seed\nNA,Zoë,007\nb,x y,2\n"
CELLS = [["name", "team", "seed"], ["NA", "Zoë", "007"], ["b", "x y", "2"]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "sheet.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path)

    return read


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "title": "Spring roster,,\n\n" + CLEAN,
    "title with a comma": "Roster, spring\n" + CLEAN.replace(",", ";"),
    "notes": "Exported by,me\nOn,Monday\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n,,\n \n"),
    "blank columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
    "line break in a cell": CLEAN.replace("x y", '"x\ny"'),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_however_a_sheet_was_saved_its_cells_are_the_same_text(read, text):
    assert read(text).cells.tolist() == CELLS


def test_decimal_commas_do_not_pass_for_separators(read):
    assert read("Scores, spring\nBy A, B\na;b\nx;0,5\ny;1,5\n").cells.tolist() == [
        ["a", "b"],
        ["x", "0,5"],
        ["y", "1,5"],
    ]


def test_a_single_column_keeps_its_heading(read):
    assert read("name\nx\ny\n").cells.tolist() == [["name"], ["x"], ["y"]]


def test_an_error_names_the_cell_where_it_is_in_the_file(read):
    sheet = read('Title\n\n,name,note\n,a,"two\nlines"\n\n,b,bad\n')
    assert str(sheet.error(2, 1, "{} is wrong.")).endswith("sheet.csv, line 7, column 3 ('note'): 'bad' is wrong.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b",,\n \n", "is empty"),
        (CLEAN.encode("cp1252"), "is not UTF-8"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
        (b'a,b\nx,1\n"y,2\nz,3\n', "line 3: this is not CSV"),
        (b"a,b,score\nx,y,1\nx,y,0,5\n", "line 3, column 4: '5' has no heading"),
    ],
)
def test_what_cannot_be_read_says_why(read, content, message):
    with pytest.raises(ArenaError, match=message):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ArenaError, match=r"Cannot read .*absent\.csv: No such file"):
        read_sheet(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_a_sheet_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 8)
    with pytest.raises(ArenaError, match="over the limit"):
        read(CLEAN)


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    assert (
        csv_text([["=1+1", "@x", " +1", "-a"], [-1.5, None, float("nan"), "a=b"]]) == "'=1+1,'@x,' +1,'-a\n-1.5,,,a=b\n"
    )


@settings(max_examples=30)
@given(
    st.lists(st.text("'=+-@\",; aé0", min_size=1, max_size=6).filter(lambda x: x == x.strip()), min_size=3, max_size=8)
)
def test_what_is_written_reads_back_the_same(read, names):
    rows = [["name", *names], *([name, *["0.5"] * len(names)] for name in names)]
    assert read(csv_text(rows)).cells.tolist() == rows
