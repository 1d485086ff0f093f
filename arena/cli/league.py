"""arena demo, arena run and arena standings"""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.output import AsCsv, AsJson, ReportOutput, Save, show, show_log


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
    from arena.cli.progress import resumable
    from arena.league.folder import REPLAYS
    from arena.report.terminal import render
    from arena.runner.league import default_folder, run_league

    show_log()
    folder = out or default_folder(file)
    with resumable(folder) as progress:
        table = run_league(file, folder, listen=listen, plaintext=plaintext, workers=workers, progress=progress)
    show(render(table))
    print(f"Replays: {folder / REPLAYS}")


def standings(
    folder: Annotated[Path, Argument(metavar="DIR", help="A league's folder.")],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    save: Save = None,
) -> None:
    """Print a league's standings and win-rate matrix. It may be running."""
    from arena.league.standings import standings
    from arena.report.frames import Report

    ReportOutput(as_json, as_csv, save).emit(Report(standings(folder)))
