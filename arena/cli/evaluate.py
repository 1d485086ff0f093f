"""arena eval and arena gate"""

import hashlib
import json
import logging
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeAlias, cast

from typer import Argument, Exit, Option

from arena.cli.output import AsCsv, AsJson, ReportOutput, Save, show_log
from arena.cli.settings import Device, Ray, SetOption, Sport, parse_settings
from arena.defaults import GATE_ALPHA, GATE_GAMES, HANG_SECONDS, REPLAY_GAMES
from arena.errors import ArenaError

log = logging.getLogger(__name__)

_EXIT_STATUS = {"better": 0, "worse": 1, "undecided": 3}  # 2 is for a mistake

Loader: TypeAlias = Annotated[
    str | None, Option(metavar="FILE.py:FUNCTION", help="Makes an agent from a checkpoint's path.")
]
Workers: TypeAlias = Annotated[
    int | None, Option(min=0, help="Matches at once. 0 plays in this process, for a debugger. [default: the cores]")
]
HangSeconds: TypeAlias = Annotated[float, Option(min=0, help="An agent that takes longer over one call is an error.")]


def evaluate(
    scenario: Sport,
    agents: Annotated[list[str], Argument(metavar="AGENT...", help="Agents, checkpoints, or globs of either.")],
    loader: Loader = None,
    settings: SetOption = None,
    games: Annotated[
        int | None, Option(help="The whole budget, earlier runs included. With --tasks, for each agent and task.")
    ] = None,
    pair_games: Annotated[int | None, Option(help="The budget for each pair, in place of --games.")] = None,
    precision: Annotated[
        float | None, Option(help="Play until every Nash-averaged win rate is known to ± this, such as 0.02.")
    ] = None,
    pairing: Annotated[str | None, Option(help="round_robin or nash. [default: round_robin]")] = None,
    held_out: Annotated[
        list[str] | None, Option(metavar="AGENT", help="Score this against the others' equilibrium. Quote a glob.")
    ] = None,
    held_out_games: Annotated[int | None, Option(help="For each held-out agent.")] = None,
    tasks: Annotated[
        list[str] | None,
        Option(metavar="SUITE|KEY=[A,B]", help="Play alone, on a suite or under each of these values."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Its folder. [default: runs/eval-SCENARIO]")] = None,
    replays: Annotated[str, Option(metavar="N|all", help="Games to record in each match.")] = str(REPLAY_GAMES),
    seed: Annotated[int, Option(min=0, help="Fixes the games and the intervals' draws.")] = 0,
    workers: Workers = None,
    ray: Ray = None,
    device: Device = None,
    hang_seconds: HangSeconds = HANG_SECONDS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    save: Save = None,
) -> None:
    """Find which agent is best, how surely, and whether the game is cyclic. Run it again to resume or to add more."""
    from arena.cli.progress import resumable
    from arena.evaluation.budget import Pairing
    from arena.evaluation.population import Population
    from arena.evaluation.tasks import evaluate_tasks

    show_log()
    output = ReportOutput(as_json, as_csv, save)
    if tasks and (pair_games or precision or pairing or held_out):
        raise ArenaError("With --tasks agents play alone, with no --pair-games, --precision, --pairing or --held-out.")
    if held_out_games and not held_out:
        raise ArenaError("--held-out-games needs an agent to score: --held-out AGENT")
    values = parse_settings(settings)
    folder = out or _usual_folder(scenario, values, seed)
    options: dict[str, Any] = {
        "settings": values,
        "loader": loader,
        "out": folder,
        "seed": seed,
        "workers": workers,
        "ray": ray,
        "device": device,
        "replays": int(replays) if replays.isdecimal() else replays,
        "hang_seconds": hang_seconds,
    }
    with redirect_stdout(sys.stderr), resumable(folder) as progress:  # what a policy prints is not a result
        if tasks:
            report: Any = evaluate_tasks(scenario, agents, _tasks(tasks), games=games, progress=progress, **options)
        else:
            population = Population(scenario, agents, **options)
            population.discard(held_out or ())
            if len(population) < 2:
                raise ArenaError(f"An evaluation needs two agents or more, and has only: {', '.join(population)}")
            how = cast("Pairing", (pairing or "round_robin").replace("-", "_"))
            report = population.measure(
                games, pair_games=pair_games, precision=precision, pairing=how, progress=progress
            )
            if held_out:
                report = population.score(held_out, held_out_games, progress=progress)
    log.info("Results and replays are in %s", folder)
    output.emit(report)


def gate(
    scenario: Sport,
    new: Annotated[str, Argument(help="The challenger: an agent, or a checkpoint.")],
    old: Annotated[str, Argument(help="The one that it would replace.")],
    loader: Loader = None,
    settings: SetOption = None,
    alpha: Annotated[float, Option(help="The chance of a verdict between equals.")] = GATE_ALPHA,
    games: Annotated[int, Option(help="Give up after this many.")] = GATE_GAMES,
    seed: Annotated[int | None, Option(help="The same seed gives the same games. [default: a random one]")] = None,
    workers: Workers = None,
    ray: Ray = None,
    device: Device = None,
    hang_seconds: HangSeconds = HANG_SECONDS,
    as_json: Annotated[bool, Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Play until NEW is shown better (exit 0) or worse (1) than OLD, or the games run out (3)."""
    from arena.evaluation.gate import gate

    show_log()
    with redirect_stdout(sys.stderr):
        verdict = gate(
            scenario,
            new,
            old,
            alpha=alpha,
            games=games,
            settings=parse_settings(settings),
            loader=loader,
            seed=seed,
            workers=workers,
            ray=ray,
            device=device,
            hang_seconds=hang_seconds,
            progress=lambda now: log.info("Won %d, drew %d, lost %d", now.wins, now.draws, now.losses),
        )
    print(json.dumps(asdict(verdict) | {"games": verdict.games}, indent=2) if as_json else verdict, flush=True)
    raise Exit(_EXIT_STATUS[verdict.verdict])


def _usual_folder(scenario: str, settings: dict[str, Any], seed: int) -> Path:
    """One for each choice of settings and seed, since their results do not mix."""
    from arena.scenarios import load_scenario, names_a_file

    if names_a_file(scenario):  # by what it says, since it may be edited or downloaded again
        sport = load_scenario(scenario, settings, folder=Path.cwd())
        scenario, settings = sport.name, sport.model_dump()
    choice = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:6]
    return Path("runs", f"eval-{scenario}" + (f"-{choice}" if settings else "") + (f"-seed{seed}" if seed else ""))


def _tasks(options: list[str]) -> str | list[dict[str, Any]]:
    """A suite's name, or every combination of the values given."""
    if len(options) == 1 and "=" not in options[0]:
        return options[0]
    if not all("=" in option for option in options) or len(values := parse_settings(options)) < len(options):
        raise ArenaError("Give --tasks one suite, or each setting once with its values: --tasks 'KEY=[A, B]'")
    choices = (each if isinstance(each, list) else [each] for each in values.values())
    return [dict(zip(values, combination, strict=True)) for combination in product(*choices)]
