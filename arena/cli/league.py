"""arena demo, arena run and arena standings"""

import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.output import show, show_log
from arena.errors import ArenaError

_INTERRUPTED = 130


def demo(
    scenario: Annotated[str | None, Argument(help="The sport.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The league's folder. [default: a new one in runs/]")
    ] = None,
) -> None:
    """Run a league of the house teams, each as its own process, over gRPC."""
    from arena.runner.demo import prepare_demo
    from arena.scenarios import DEFAULT

    show_log()
    folder = out or Path("runs", time.strftime("demo-%Y%m%d-%H%M%S"))
    run(prepare_demo(scenario or DEFAULT, folder), folder)


def run(
    file: Annotated[Path, Argument(metavar="LEAGUE.toml", help="The league file.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The league's folder. [default: runs/NAME beside the file]")
    ] = None,
    listen: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Where remote competitors connect. [default: 127.0.0.1:50051]")
    ] = None,
    plaintext: Annotated[bool, Option("--plaintext", help="Listen beyond loopback, with no encryption.")] = False,
    workers: Annotated[int | None, Option(help="Matches of local agents at once. [default: the cores]")] = None,
) -> None:
    """Start or resume a league, and print its standings when it ends."""
    from arena.cli.progress import league_progress
    from arena.league.folder import REPLAYS
    from arena.report.terminal import render
    from arena.runner.league import default_folder, run_league

    show_log()
    folder = out or default_folder(file)
    try:
        with league_progress() as progress:
            table = run_league(file, folder, listen=listen, plaintext=plaintext, workers=workers, progress=progress)
    except KeyboardInterrupt:
        print(f"Stopped. Every finished match is in {folder}, and running there again resumes.", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None
    show(render(table))
    print(f"Replays: {folder / REPLAYS}")


def standings(
    folder: Annotated[Path, Argument(metavar="DIR", help="A league's folder.")],
    as_json: Annotated[bool, Option("--json", help="Print the rows as JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the rows as CSV.")] = False,
) -> None:
    """Print a league's standings and win-rate matrix. It may be running."""
    from arena.league.standings import standings
    from arena.report.terminal import render

    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    table = standings(folder)
    if as_json:
        print(table.to_json())
    elif as_csv:
        sys.stdout.buffer.write(table.to_csv().encode())
    else:
        show(render(table))
