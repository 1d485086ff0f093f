"""A roster: a spreadsheet with a row for each team."""

import re
from pathlib import Path

from arena.errors import ArenaError
from arena.league.log import check_label, folded
from arena.league.teams import MAX_TEAMS
from arena.tables import Sheet, quoted, read_sheet

# In order: beside a "Team" column, "Name" is a person's.
_NAME_HEADINGS = (("team", "teamname", "nameofteam", "yourteamname"), ("entrant", "entrantname"), ("name",))
_NOT_A_TEAM = re.compile(r"(grand )?totals?:?|sum|`+", re.IGNORECASE)
_MAX_ROW = 20_000  # characters


def read_roster(path: Path, column: str | None) -> dict[str, dict[str, str]]:
    """Each team's other cells by heading, by its name. Raises ArenaError with the line and the fix."""
    sheet = read_sheet(path)
    headings, names = sheet.headings, _name_column(sheet, column)
    for place, heading in enumerate(headings):
        if not heading or heading in headings[:place]:
            raise sheet.error(0, place, "each column needs a heading of its own.")
    if not 1 < len(sheet.cells) <= MAX_TEAMS + 1:
        raise ArenaError(
            f"{path} should have 1 to {MAX_TEAMS:,} teams under its headings, not {len(sheet.cells) - 1:,}."
        )
    teams: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for row, cells in enumerate(sheet.cells.tolist()[1:], 1):
        name = " ".join(cells[names].split())
        if cells == headings:  # as where two exports are joined
            continue
        try:
            check_label(name, "a team's name")
        except ArenaError as error:
            raise sheet.error(row, names, str(error) if name else "the team's name is missing.") from None
        if row == len(sheet.cells) - 1 and _NOT_A_TEAM.fullmatch(name):
            raise sheet.error(
                row, names, "{} does not look like a team. Delete that line, or if it is one, move it up."
            )
        if folded(name) in lines:
            raise sheet.error(row, names, f"{{}} is on line {lines[folded(name)]} too. Give each team one row.")
        if sum(map(len, cells)) > _MAX_ROW:
            raise sheet.error(row, names, f"its row is over the limit of {_MAX_ROW:,} characters.")
        lines[folded(name)] = sheet.lines[row]
        teams[name] = {
            heading: cell for heading, cell in zip(headings, cells, strict=True) if heading != headings[names]
        }
    return teams


def letters(text: str) -> str:
    """What is left of a name once case, spaces and punctuation are set aside."""
    return re.sub(r"[\W_]", "", folded(text))


def _name_column(sheet: Sheet, column: str | None) -> int:
    for wanted in [(letters(column),)] if column else _NAME_HEADINGS:
        places = [place for place, heading in enumerate(sheet.headings) if letters(heading) in wanted]
        if len(places) == 1:
            return places[0]
        if places:
            break
    headings = ", ".join(map(quoted, sheet.headings[:20]))
    raise ArenaError(
        f"{sheet.source}: which column has the teams' names? Its headings are {headings}. "
        "Head just one of them 'team', or name it with --column."
    )
