"""The `arena` command. To start quickly it loads only the subcommand named, which imports what it needs as it runs."""

import io
import pkgutil
import signal
import sys
import traceback
from collections.abc import Iterable

import typer

from arena.errors import ArenaError

_COMMANDS = {  # a function or a group of its own, in a module here
    "demo": "league:demo",
    "match": "match:match",
    "check": "check:check",
    "connect": "connect:connect",
    "run": "league:run",
    "standings": "league:standings",
    "view": "site:view",
    "export": "site:export",
    **{
        name: f"rulings:{name}" for name in ("matches", "journal", "void", "disqualify", "reinstate", "pause", "resume")
    },
    "backup": "backup:backup",
    "restore": "backup:restore",
    "eval": "evaluate:evaluate",
    "gate": "evaluate:gate",
    "rate": "rate:rate",
    "scenarios": "scenarios:scenarios",
    **{name: f"{name}:app" for name in ("init", "entrants", "fetch", "replay")},
}


def make_app(names: Iterable[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Matches, leagues and replays of drone sports.",
        callback=lambda: None,  # or an app with one command would be that command
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        command = pkgutil.resolve_name(f"{__name__}.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    for stop in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(stop) == signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(stop, signal.default_int_handler)  # to stop as tidily as on Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an entrant's name may lie outside the terminal's encoding
    try:
        make_app(_COMMANDS.keys() & sys.argv[1:2] or _COMMANDS)(prog_name="arena")
    except ArenaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:  # Python's own status would be 1, which is a verdict of `gate` and of `replay verify`
        traceback.print_exc()
        sys.exit(2)
