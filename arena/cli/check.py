"""arena check"""

import json
import sys
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.output import show_log
from arena.cli.settings import Device, SetOption, Sport, parse_settings


def check(
    scenario: Sport,
    agent: Annotated[str, Argument(help="An agent, named as in `arena match`.")],
    settings: SetOption = None,
    games: Annotated[int | None, Option(help="In each match. [default: the file's, or the sport's]")] = None,
    seed: Annotated[int, Option(help="Another seed gives other games.")] = 0,
    seconds: Annotated[
        float | None, Option(min=0, help="Cut each match short once the agent has used so many. [default: 10]")
    ] = None,
    device: Device = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Find wrong shapes, NaNs, crashes and slowness before a rated match does. Exits with 1 if there are any."""
    from arena.runner.check import PATIENCE_SECONDS, check

    show_log()
    if sys.stderr.isatty():
        print("Playing three matches against a house agent...", file=sys.stderr)
    patience = PATIENCE_SECONDS if seconds is None else seconds
    report = check(
        scenario, agent, games=games, settings=parse_settings(settings), seed=seed, seconds=patience, device=device
    )
    print(json.dumps(report.summary(), indent=2) if as_json else report, flush=True)
    raise Exit(0 if report.passed else 1)
