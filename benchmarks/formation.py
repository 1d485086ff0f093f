"""Formation's speed on one core beside mpe2's, and how its house teams fare, as the tables of docs/formation.md.

A team-step is one tick of one team that is still flying, with its observation and its reward. That is what one call of
`step` is in mpe2's parallel environment. Both sides get actions that were made beforehand, and both time their resets.
"""

import argparse
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import arena
from arena.match.result import MatchResult
from arena.scenarios.formation.house import TEAMS
from arena.scenarios.formation.scenario import PRESETS, Formation
from benchmarks.measuring import flown_by_pro, medians, peer, print_table, use_one_core

REPEATS = 7
TICKS = 150
PEER_AGENTS = (3, 7)  # the teams of the paper and of `expert`. Ratios are to the first, which is the faster.
TIMED: Mapping[str, Mapping[str, Any]] = {
    "`base`, the paper's rules": {"preset": "base", "rules": "paper"},
    "`hard`": {"preset": "hard"},
    "`expert`": {},
    "`expert` with `paper_view`": {"paper_view": True},
}


def print_speeds(games: int) -> None:
    runs = {
        (name, seats): flown_by_pro(Formation(**settings), games, TICKS, seats)
        for name, settings in TIMED.items()
        for seats in (2, 1)
    }
    peers = {(f"mpe2's `simple_formation`, {n} agents", 1): peer("mpe2", agents=n) for n in PEER_AGENTS}
    runs |= peers
    speeds = medians(runs, REPEATS)

    def cell(speed: float) -> str:
        return f"{speed / 1e6:.2f} M ({speed / speeds[next(iter(peers))]:,.0f}×)"

    rows = [[name, cell(speeds[name, 2]), cell(speeds[name, 1])] for name in TIMED]
    rows += [[name, "", f"{speeds[name, seats]:,.0f}"] for name, seats in peers]
    print_table([f"Team-steps a second, {games:,} games", "Both seats", "One seat alone"], rows)


def print_house_teams(games: int, seed: int) -> None:
    def play(a: str, b: str, preset: str) -> MatchResult:
        settings = {"preset": preset}
        return arena.play_match("formation", f"house:{a}", f"house:{b}", games=games, seed=seed, settings=settings)

    def record(name: str, preset: str) -> str:
        means = play(name, "idle", preset).metrics[0]
        return f"{means['score']:.1f} ({means['arrival']:.1%}, {means['contact']:.1%})"

    rows = [[f"`{name}`", *(record(name, preset) for preset in PRESETS)] for name in TEAMS]
    print_table(["Score (arrivals, contacts)", *(f"`{preset}`" for preset in PRESETS)], rows)

    rows = []
    for weaker, stronger in combinations([name for name in TEAMS if name != "idle"], 2):
        result = play(stronger, weaker, "expert")
        shares = (count / games for count in (result.wins[0], result.draws, result.wins[1]))
        rows.append([f"`{stronger}` against `{weaker}`", *(f"{share:.1%}" for share in shares)])
    print_table(["On `expert`", "Wins", "Draws", "Losses"], reversed(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batch", type=int, default=1024, help="games at once, for the speeds")
    parser.add_argument("--games", type=int, default=10_000, help="layouts for each house result")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=("speed", "house"))
    options = parser.parse_args()

    use_one_core()
    if options.only != "house":
        print_speeds(options.batch)
    if options.only != "speed":
        print_house_teams(options.games, options.seed)


if __name__ == "__main__":
    main()
