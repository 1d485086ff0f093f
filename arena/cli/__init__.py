"""The `arena` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import io
import signal
import sys
import traceback

import typer

from arena.cli import (
    backup,
    check,
    connect,
    entrants,
    evaluate,
    fetch,
    init,
    league,
    match,
    rate,
    replay,
    rulings,
    scenarios,
    site,
)
from arena.errors import ArenaError

app = typer.Typer(
    help="Matches, leagues and replays of drone sports.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(league.demo, match.match, check.check, connect.connect, league.run, league.standings, site.view, site.export),
    *(rulings.matches, rulings.journal, rulings.void, rulings.disqualify, rulings.reinstate),
    *(rulings.pause, rulings.resume, backup.backup, backup.restore),
    *(evaluate.evaluate, evaluate.gate, rate.rate, scenarios.scenarios),
):
    app.command("eval" if command is evaluate.evaluate else None)(command)
app.add_typer(init.app, name="init")
app.add_typer(entrants.app, name="entrants")
app.add_typer(fetch.app, name="fetch")
app.add_typer(replay.app, name="replay")


def main() -> None:
    for stop in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(stop) == signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(stop, signal.default_int_handler)  # to stop as tidily as on Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an entrant's name may lie outside the terminal's encoding
    try:
        app(prog_name="arena")
    except ArenaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:  # Python's own status would be 1, which is a verdict of `gate` and of `replay verify`
        traceback.print_exc()
        sys.exit(2)
