"""The `arena` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import io
import signal
import sys
import traceback

import typer

from arena.cli import check, connect, evaluate, init, fetch, league, match, rate, replay, scenarios
from arena.errors import ArenaError

app = typer.Typer(
    help="Matches, leagues and replays of drone sports.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (league.demo, match.match, league.run, connect.connect, league.standings):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.command()(evaluate.gate)
app.command()(check.check)
app.command()(rate.rate)
app.command()(scenarios.scenarios)
app.add_typer(fetch.app, name="fetch")
app.add_typer(init.app, name="init")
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
