"""The statistics: the solver's speed and soundness, the scheduler's gain, the standings' speed, and error rates.

The public tables soccer10 and rrps43 are read from `--tables`. Every simulation is seeded.
"""

import argparse
import itertools
import math
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

import arena
from arena.league.formats import Attendance, Nash, RoundRobin, Stage
from arena.league.log import Enrolment, LoggedMatch, Pairing
from arena.league.schedule import Schedule
from arena.league.store import Store
from arena.match.result import MatchResult
from arena.outcome import DRAW, Entrant, outcome_dtype
from arena.rating import ELO_SCALE, bradley_terry, maxent_nash, rate, zero_sum_game
from arena.rating.arrays import Floats
from arena.rating.sequential import verdict
from arena.report.derive import standings_of
from arena.report.results import MATCH, MatchLog
from arena.scenarios import DEFAULT, load_scenario
from benchmarks.measuring import peer, print_table, use_one_core

TABLES = Path(__file__).resolve().parents[2] / "shared" / "data"
STAGES = {"round robin": RoundRobin(format="round_robin", rounds=10**9), "nash": Nash(format="nash")}
EXPLOITABILITY = 0.01
FIRST_LOOK = 3000  # games
SCHEDULER_SEEDS = {"soccer10": (200, 30), "rrps43": (30, 16)}  # for each of the stages

Result = TypeVar("Result")


def antisymmetric(values: NDArray[np.number]) -> Floats:
    upper = np.triu(values, k=1).astype(np.float64)
    return upper - upper.T


def population(rng: np.random.Generator, entrants: int, spread: float, twist: float) -> Floats:
    """True win rates, whose log-odds are differences of strengths plus a term for each pair. Both are normal."""
    strength = spread * rng.normal(size=entrants)
    return expit(np.subtract.outer(strength, strength) + twist * antisymmetric(rng.normal(size=(entrants, entrants))))


POPULATIONS = {
    "transitive": partial(population, spread=1.0, twist=0.0),
    "lopsided": partial(population, spread=3.0, twist=1.0),
    "cyclic": partial(population, spread=0.3, twist=1.0),
    "near clones": partial(population, spread=0.05, twist=0.02),
    "clones": partial(population, spread=0.0, twist=0.0),
}


def public_tables(folder: Path, *names: str) -> dict[str, Floats]:
    if not folder.is_dir():
        print(f"Skipping {' and '.join(names)}: {folder} is absent.\n")
        return {}
    return {name: np.genfromtxt(folder / f"{name}.csv", delimiter=",", skip_header=1)[:, 1:] for name in names}


def chances(win_rate: Floats, drawn: float) -> Floats:
    """Of a win, a draw and a loss, in a last axis. An even pair draws a share `drawn`, and a lopsided one less."""
    draw = 2 * drawn * np.minimum(win_rate, 1 - win_rate)
    return np.stack([win_rate - draw / 2, draw, 1 - win_rate - draw / 2], axis=-1)


def scheduled(truth: Floats, stage: Stage, games: int, seed: int, drawn: float = 0.0) -> Iterator[LoggedMatch]:
    """Endless matches that a league's own schedule pairs, with results drawn from the true win rates."""
    entrants = [Enrolment(i, Entrant(str(i), ""), retired=False) for i in range(len(truth))]
    schedule, rng, odds = Schedule([stage], [], [], seed), np.random.default_rng(seed), chances(truth, drawn)
    while pairing := schedule.book(0, Attendance(entrants, range(len(truth)))):
        wins, draws, losses = rng.multinomial(games, odds[pairing.seats]).tolist()
        match = LoggedMatch(pairing, games, (wins, losses), draws, (0, 0), "", "")
        schedule.record(match)
        yield match


def log_of(entrants: int, seats: NDArray[np.integer], results: NDArray[np.integer]) -> MatchLog:
    """`results` holds the first seat's wins, draws and losses in each match."""
    matches = np.zeros(len(seats), MATCH)
    matches["entrants"], matches["games"] = seats, results.sum(axis=1)
    matches["wins"], matches["draws"] = results[:, ::2], results[:, 1]
    return MatchLog("", tuple(Entrant(str(i), "") for i in range(entrants)), np.zeros(entrants, np.bool_), matches)


def covered(truth: Floats, stage: Stage, games: int, matches: int, seed: int, drawn: float = 0.0) -> Floats:
    """For one simulated league: the shares of Nash-averaged win rates and of Elos that their intervals cover, whether
    the exploitability bound holds, whether the true best's interval covers it, and the two mean widths.
    """
    played = list(itertools.islice(scheduled(truth, stage, games, seed, drawn), matches))
    results = np.array([(each.wins[0], each.draws, each.wins[1]) for each in played])
    table = standings_of(log_of(len(truth), np.array([each.pairing.seats for each in played]), results), seed=seed)
    order = [int(row.entrant) for row in table.rows]
    truth, rows = truth[np.ix_(order, order)], table.rows
    assert table.games is not None
    assert table.exploitability_bound is not None

    def column(name: str) -> Floats:
        return np.array([getattr(row, name) for row in rows], dtype=np.float64)

    def within(name: str, true: Floats) -> Floats:
        return ((column(f"{name}_low") - 1e-9 <= true) & (true <= column(f"{name}_high") + 1e-9)).astype(np.float64)

    weights = maxent_nash(zero_sum_game(truth)).weights
    nash = within("nash_win_rate", truth @ weights)
    # Where the model is wrong, the true Elo is its fit to the true win rates under the same schedule.
    elo = within("elo", ELO_SCALE * bradley_terry(table.games * truth, ridge=0))
    gains = (truth @ column("nash_weight"))[np.isfinite(column("rank"))] - 0.5
    widths = [(column(f"{name}_high") - column(f"{name}_low")).mean() for name in ("nash_win_rate", "elo")]
    return np.array([nash.mean(), elo.mean(), gains.max() <= table.exploitability_bound, nash @ weights, *widths])


def coverage(options: argparse.Namespace) -> None:
    populations: dict[str, Callable[[np.random.Generator], Floats]] = {
        name: partial(lambda table, _: table, table)
        for name, table in public_tables(options.tables, "soccer10").items()
    }
    populations |= {name: partial(make, entrants=10) for name, make in POPULATIONS.items()}
    populations["30 near clones"] = partial(POPULATIONS["near clones"], entrants=30)
    designs = [("round robin", 8, 0.0), ("round robin", 50, 0.0), ("round robin", 50, 0.7), ("nash", 32, 0.0)]
    trials, rows = 20 * options.effort, []
    for (name, make), (stage, games, drawn) in itertools.product(populations.items(), designs):
        truths = [make(np.random.default_rng((seed, 1))) for seed in range(trials)]
        pairs = math.comb(len(truths[0]), 2)
        matches = pairs if stage == "round robin" else 7 * len(truths[0])
        leagues = [covered(truth, STAGES[stage], games, matches, seed, drawn) for seed, truth in enumerate(truths)]
        nash, elo, bound, support, nash_width, elo_width = np.mean(leagues, axis=0)
        design = f"{stage}, {matches} × {games}" + (f", {drawn:.0%} drawn" if drawn else "")
        shares = [f"{share:.1%}" for share in (nash, support, elo, bound)]
        rows.append([name, design, *shares, f"{nash_width:.2f}", f"{elo_width:.0f}"])
    print(f"Coverage of 95% intervals in {trials} leagues a row")
    header = ["Population", "Matches × games", "Nash-avg.", "of the support", "Elo", "Bound", "Nash width", "Elo width"]
    print_table(header, rows)


def exploitabilities(truth: Floats, stage: Stage, games: int, seeds: int) -> Iterator[tuple[int, float]]:
    """The games so far, and the mean true exploitability of the standings' weights, as the games grow by 7%."""
    # A round robin's pairings do not depend on the results, so one schedule serves every seed.
    shared, rng = isinstance(stage, RoundRobin), np.random.default_rng(0)
    leagues = [scheduled(truth, stage, games, seed) for seed in range(1 if shared else seeds)]
    points, played = np.zeros((seeds, *truth.shape)), 0
    while True:
        more = max(math.ceil(0.07 * played), math.ceil(FIRST_LOOK / games) - played)
        matches = [list(itertools.islice(league, more)) for league in leagues]
        for table, batch in zip(points, itertools.cycle(matches)):
            first, second = np.array([match.pairing.seats for match in batch]).T
            won = rng.binomial(games, truth[first, second]) if shared else np.array([each.wins[0] for each in batch])
            np.add.at(table, (first, second), won)
            np.add.at(table, (second, first), games - won)
        played += more
        yield played * games, float(np.mean([(truth @ rate(table).nash_weights).max() - 0.5 for table in points]))


def games_to_converge(truth: Floats, stage: Stage, games: int, seeds: int) -> int:
    """The games after which the mean is under `EXPLOITABILITY`, and stays so for a quarter as many again."""
    looks, reached = exploitabilities(truth, stage, games, seeds), 0
    while True:
        played, mean = next(looks)
        reached = (reached or played) if mean < EXPLOITABILITY else 0
        if reached and played >= 1.25 * reached:
            return reached


def scheduler(options: argparse.Namespace) -> None:
    rows = []
    for name, truth in public_tables(options.tables, "soccer10", "rrps43").items():
        seeds = [options.effort * count for count in SCHEDULER_SEEDS[name]]
        needed = [
            games_to_converge(truth, stage, options.games, n) for stage, n in zip(STAGES.values(), seeds, strict=True)
        ]
        cells = [f"{games:,} ({count} seeds)" for games, count in zip(needed, seeds, strict=True)]
        rows.append([name, *cells, f"{needed[0] / needed[1]:.1f}"])
    print(f"Games until the mean true exploitability stays under {EXPLOITABILITY}, in matches of {options.games}")
    print_table(["Table", *STAGES, "Ratio"], rows)


def wrong_verdicts(drawn: float, first_side: float, runs: int, games: int, seed: int = 0) -> float:
    """The share of runs between equals that ever get a verdict, when it is asked for after every second game.

    `first_side` is the share of the games that are not drawn which the first side wins.
    """
    rng = np.random.default_rng(seed)
    decided = rng.random((runs, games)) >= drawn
    won = rng.random((runs, games)) < np.resize([first_side, 1 - first_side], games)
    wins, losses = ((decided & result).cumsum(axis=1)[:, 1::2] for result in (won, ~won))
    return float(verdict(wins, losses).any(axis=1).mean())


def gate(options: argparse.Namespace) -> None:
    runs, games = 4000 * options.effort, 2000
    print(f"Verdicts between equals at alpha = 0.05, in {runs:,} runs of {games:,} games")
    cases = itertools.product((0.0, 0.5, 0.9), (0.5, 0.9))
    rows = [[*(f"{share:.0%}" for share in case), f"{wrong_verdicts(*case, runs, games):.2%}"] for case in cases]
    print_table(["Drawn", "First side wins", "Wrong verdicts"], rows)


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def openspiel(game: Floats) -> tuple[float, Floats | None]:
    """The seconds that `nash_averaging` takes, and its weights; None if it gives up."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "payoffs.npy"), game)
        seconds, weights = peer("open_spiel", payoffs=str(path))()
    return seconds, None if weights is None else np.array(weights)


def solver(_: argparse.Namespace) -> None:
    """OpenSpiel fails on some games of this size, so up to three are tried."""
    print("Games of 1,000 entrants with normal payoffs")
    rows = []
    for seed in range(3):
        game = antisymmetric(np.random.default_rng(seed).normal(size=(1000, 1000)))
        seconds = statistics.median(timed(partial(maxent_nash, game))[0] for _ in range(3))
        tracemalloc.start()
        gain, megabytes = (game @ maxent_nash(game).weights).max(), tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        rows.append([f"ours, game {seed}", f"{seconds:.2f}", "1", f"{gain:.0e}", f"{megabytes:.0f}"])
        peer_seconds, weights = openspiel(game)
        outcome = "failed" if weights is None else f"{(game @ weights).max():.0e}"
        rows.append([f"OpenSpiel, game {seed}", f"{peer_seconds:.1f}", f"{peer_seconds / seconds:.0f}", outcome, ""])
        if weights is not None:
            break
    print_table(["Solver", "Seconds", "Ratio", "Best gain against it", "Peak MB of arrays"], rows)


def awkward_game(rng: np.random.Generator) -> Floats:
    """Random, with small integers, sparse, of low rank or with a tied top; then often with clones or near-clones."""
    size = int(rng.integers(2, 40))
    normal, top, (left, right) = (
        rng.normal(size=(size, size)),
        np.arange(size) < size // 2,
        rng.normal(size=(2, size, 2)),
    )
    kinds = [
        normal,
        rng.integers(-1, 2, normal.shape),
        rng.integers(-3, 4, normal.shape) * (rng.random(normal.shape) < 0.2),
        left @ right.T - right @ left.T,
        normal * ~np.outer(top, top) + 0.5 * np.outer(top, ~top),
    ]
    entrants = np.append(np.arange(size), rng.integers(size, size=rng.integers(9)))
    distance = rng.choice([0, 10 ** -rng.uniform(4, 14)])
    game = antisymmetric(kinds[rng.integers(len(kinds))])[np.ix_(entrants, entrants)]
    blurred: Floats = game + distance * antisymmetric(rng.normal(size=game.shape))
    return blurred


def solver_failures(games: int, seed: int = 0) -> tuple[int, int, float]:
    """How many games are left uncertified, how many have weights that move by 1e-9 when the entrants are shuffled, and
    the most that anyone gains against the weights, as a share of the largest payoff.
    """
    rng, uncertified, moved, most = np.random.default_rng(seed), 0, 0, 0.0
    for _ in range(games):
        game = awkward_game(rng)
        order = rng.permutation(len(game))
        solved, shuffled = maxent_nash(game), maxent_nash(game[np.ix_(order, order)])
        uncertified += not (solved.certified and shuffled.certified)
        moved += bool(np.abs(shuffled.weights - solved.weights[order]).max() > 1e-9)
        most = max(most, (game @ solved.weights).max() / (np.abs(game).max() or 1))
    return uncertified, moved, most


def soundness(options: argparse.Namespace) -> None:
    games = 1000 * options.effort
    uncertified, moved, most = solver_failures(games)
    header = ["Random and degenerate games", "Uncertified", "Changed by shuffling", "Best gain against any"]
    print_table(header, [[f"{games:,}", str(uncertified), str(moved), f"{most:.1e}"]])


def random_log(truth: Floats, matches: int, games: int) -> MatchLog:
    rng, entrants = np.random.default_rng(0), len(truth)
    first = rng.integers(entrants, size=matches)
    second = (first + rng.integers(1, entrants, size=matches)) % entrants
    return log_of(
        entrants, np.column_stack([first, second]), rng.multinomial(games, chances(truth[first, second], 0.1))
    )


def write_store(folder: Path, log: MatchLog) -> None:
    """A league's store with a row for every game, in one transaction, so that it waits for the disk only once."""
    scenario = load_scenario(DEFAULT)
    with Store(folder, writable=True) as store, store.transaction():
        for name, _ in log.entrants:
            store.enrol(name, "1")
        for number, match in enumerate(log.matches, 1):
            outcomes = np.zeros(match["games"], outcome_dtype(len(scenario.metrics)))
            outcomes["winner"] = np.repeat([0, 1, DRAW], [*match["wins"].astype(int), int(match["draws"])])
            outcomes["side"] = np.arange(len(outcomes)) % 2
            first, second = match["entrants"].tolist()
            result = MatchResult(scenario, (log.entrants[first], log.entrants[second]), outcomes, (None, None), 0, "")
            store.record(Pairing(number, 0, (first, second), ""), result, "")


def standings(_: argparse.Namespace) -> None:
    rows = []
    for name, entrants, games in [
        ("transitive", 10, 1440),
        *((name, 200, 10**6) for name in ("transitive", "cyclic", "near clones")),
    ]:
        truth = POPULATIONS[name](np.random.default_rng(0), entrants)
        with tempfile.TemporaryDirectory() as folder:
            write_store(Path(folder), random_log(truth, games // 32, 32))
            stored, table = timed(partial(arena.standings, folder))
        lines, _table = timed(partial(standings_of, random_log(truth, games, 1)))
        support = sum(bool(row.nash_weight) for row in table.rows)
        rows.append([f"{entrants} {name}", f"{games:,}", str(support), f"{stored:.2f}", f"{lines:.2f}"])
    print("Seconds for the standings, intervals included")
    print_table(
        ["Entrants", "Games", "Support", "From a store, 32 games a match", "From one-game lines in memory"], rows
    )


PARTS = {part.__name__: part for part in (solver, soundness, standings, scheduler, coverage, gate)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--effort", type=int, default=1, help="multiplies the number of seeds and trials")
    parser.add_argument("--games", type=int, default=32, help="in each of the scheduler's matches")
    parser.add_argument("--tables", type=Path, default=TABLES, help="the folder of the public tables")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS) or min(options.effort, options.games) < 1:
        parser.error(f"the parts are {', '.join(PARTS)}, and the effort and the games must be at least 1")
    use_one_core()
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
