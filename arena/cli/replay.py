"""arena replay"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Typer

from arena.cli.output import show_log

app = Typer(help="Work with replay files.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def verify(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Replay files, or a league's folder.")],
) -> None:
    """Play replays again from their seeds and actions. Exits with 0 only if every game comes out as recorded."""
    from arena.league.audit import audit

    show_log()
    replays = games = failures = 0
    for finding in (finding for path in paths for finding in audit(path)):
        if finding.failure:
            failures += 1
            print(f"FAILED {finding.failure}", flush=True)
        else:
            replays, games = replays + 1, games + finding.games
    print(f"Verified {games} games in {replays} replays." + (f" {failures} failed." if failures else ""))
    if failures:
        raise Exit(1)
