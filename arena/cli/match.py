"""arena match"""

import json
import secrets
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.output import show, show_log
from arena.cli.settings import Device, SetOption, Sport, parse_settings
from arena.defaults import HANG_SECONDS

if TYPE_CHECKING:
    from arena.match.result import MatchResult


def match(
    scenario: Sport,
    a: Annotated[str, Argument(help="Seat 0: house:NAME, file.py:attr, package.module:attr, model.pt2 or model.onnx.")],
    b: Annotated[str, Argument(help="Seat 1.")],
    games: Annotated[int | None, Option(help="How many games to play. [default: the file's, or the sport's]")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same match. [default: a random one]")] = None,
    settings: SetOption = None,
    remote: Annotated[bool, Option("--remote", help="Run each agent as its own process, over gRPC.")] = False,
    replay: Annotated[Path | None, Option(metavar="FILE", help="Record the match.")] = None,
    hang_seconds: Annotated[
        float, Option(min=0, help="An agent that takes longer over one call forfeits. 0 lets a debugger in.")
    ] = HANG_SECONDS,
    device: Device = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Play one match between two agents."""
    from arena.runner.match import play_match

    show_log()
    seed = secrets.randbelow(10**9) if seed is None else seed
    with redirect_stdout(sys.stderr):  # what a policy prints is not a result
        result = play_match(
            scenario,
            a,
            b,
            games=games,
            seed=seed,
            settings=parse_settings(settings),
            replay=replay,
            remote=remote,
            hang_seconds=hang_seconds,
            device=device,
        )
    if as_json:
        print(json.dumps(result.summary() | {"seed": seed}, indent=2))
    else:
        _show_result(result, seed)


def _show_result(result: "MatchResult", seed: int) -> None:
    from rich.table import Column

    from arena.report.style import number_column, plain_table

    title = f"{result.games} games, {result.draws} drawn, seed {seed}"
    table = plain_table(title, Column(), *(number_column(entrant.name) for entrant in result.entrants))
    table.add_row("wins", *map(str, result.wins), style="bold", end_section=True)
    losses, metrics = (result.losses(0), result.losses(1)), result.metrics
    for ending in result.endings:
        if any(ending in seat for seat in losses):
            table.add_row(f"lost by {ending}", *(str(seat.get(ending, 0)) for seat in losses))
    table.add_section()
    for name in result.scenario.metrics:
        table.add_row(f"mean {name}", *("-" if seat[name] is None else f"{seat[name]:.2f}" for seat in metrics))
    show(table)
    for entrant, fault in zip(result.entrants, result.faults, strict=True):
        if fault:
            print(f"{entrant.name} forfeited by {fault}")
    print(f"{result.game_ticks:,} game-ticks in {result.seconds:.2f} s, digest {result.digest[:16]}")
