"""arena rate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.output import AsCsv, AsJson, ReportOutput, Save, show_log


def rate(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV file: win rates, a game log, or agents by tasks.")],
    kind: Annotated[
        str | None, Option(metavar="table|log|tasks", help="What the file holds. [default: inferred]")
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Games behind each pair of a table, which gives it intervals.")
    ] = None,
    lower_is_better: Annotated[
        list[str] | None, Option(metavar="TASK|all", help="A task on which less is more, such as a time. Repeatable.")
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    save: Save = None,
) -> None:
    """Rank anybody's results from a spreadsheet, with no simulator."""
    from arena.evaluation.files import rate

    output = ReportOutput(as_json, as_csv, save, source=file)
    show_log()
    output.emit(rate(file, kind=kind, games=games, lower_is_better=lower_is_better or False))
