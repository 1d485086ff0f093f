"""How the volleyball house teams fare against each other, as the Markdown tables of docs/house-teams.md."""

import argparse
import tempfile
from collections.abc import Mapping
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import arena
from arena.match.result import MatchResult
from arena.rating import maxent_nash, zero_sum_game
from arena.replay.reader import RecordedGame
from arena.scenarios.volleyball.court import COURTS, NET_HEIGHT, Court
from arena.scenarios.volleyball.house import TEAMS
from arena.scenarios.volleyball.scenario import Event
from benchmarks.measuring import print_table

Results: TypeAlias = Mapping[tuple[str, str], MatchResult]  # each pair once, in the order of TEAMS

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "rallies.png"
PICTURED = (("lobber", "rookie"), ("placer", "rookie"), ("spiker", "pro"))
PICTURED_CROSSINGS = 4  # enough to show a style, and few enough to follow
SEAT_COLOURS = ("tab:blue", "tab:orange")
FLYING_FAULTS = ("drone_too_low", "drone_at_net", "drones_too_close", "drone_strayed")


def play(a: str, b: str, **options: Any) -> MatchResult:
    return arena.play_match("volleyball", f"house:{a}", f"house:{b}", **options)


def print_win_rates(results: Results) -> None:
    """The row's score against the column, with a draw as half a win."""
    names = list(TEAMS)
    scores = np.full((len(names), len(names)), 0.5)
    for (a, b), result in results.items():
        if a != b:
            score = (result.wins[0] + result.draws / 2) / result.games
            scores[names.index(a), names.index(b)], scores[names.index(b), names.index(a)] = score, 1 - score
    weights = maxent_nash(zero_sum_game(scores)).weights
    rows = []
    for name, row, weight in zip(names, scores, weights, strict=True):
        cells = ["" if other == name else f"{score:.1%}" for other, score in zip(names, row, strict=True)]
        rows.append([f"`{name}`", *cells, f"{weight:.2f}"])
    print_table(["", *(f"`{name}`" for name in names), "Nash weight"], rows)


def print_self_play(results: Results) -> None:
    rows = []
    for name in TEAMS:
        result = results[name, name]
        server_wins = np.count_nonzero(result.outcomes["winner"] == result.outcomes["side"])
        faults = sum(result.endings.get(ending, 0) for ending in FLYING_FAULTS)
        rows.append(
            [
                f"`{name}`",
                f"{sum(seat['crossings'] or 0 for seat in result.metrics):.1f}",
                f"{result.wins[0]} : {result.wins[1]}",
                f"{result.draws / result.games:.1%}",
                f"{server_wins / max(1, sum(result.wins)):.1%}",
                f"{faults / result.games:.1%}",
            ]
        )
    print_table(["Against itself", "Crossings a rally", "Wins by seat", "Draws", "Server wins", "Flying faults"], rows)


def print_spiker_attacks(results: Results) -> None:
    shares = {}
    for pair, result in results.items():
        if "spiker" in pair:
            seat = pair.index("spiker")
            attacks, possessions = result.metrics[seat]["three_touch_attacks"], result.metrics[seat]["possessions"]
            if possessions:
                shares[f"`{pair[1 - seat]}`"] = f"{(attacks or 0) / possessions:.1%}"
    print_table(["`spiker` against", *shares], [["Three-touch attacks per possession", *shares.values()]])


def short_rally(a: str, b: str, seed: int, settings: Mapping[str, Any]) -> RecordedGame:
    """Of a few dozen rallies, the first with nearest to PICTURED_CROSSINGS crossings."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "match.replay"
        result = play(a, b, games=32, seed=seed, settings=settings, replay=path)
        crossings = result.outcomes["metrics"][..., list(result.scenario.metrics).index("crossings")].sum(axis=1)
        return arena.read_replay(path).game(int(np.abs(crossings - PICTURED_CROSSINGS).argmin()))


def draw_view(axes: Axes, rally: RecordedGame, upward: int) -> None:
    """The paths of the drones and the ball, with x across and the axis numbered `upward` up."""
    ball, drones = rally.poses["ball_position"], rally.poses["position"]
    touches = rally.events[np.isin(rally.events["kind"], (Event.SERVE, Event.TOUCH))]
    for seat, colour in enumerate(SEAT_COLOURS):
        axes.plot(drones[:, seat, :, 0], drones[:, seat, :, upward], color=colour, linewidth=0.9, alpha=0.6)
        spots = touches["position"][touches["seat"] == seat]
        axes.scatter(spots[:, 0], spots[:, upward], s=16, color=colour, zorder=3)
    axes.plot(ball[:, 0], ball[:, upward], color="0.15", linewidth=0.9)
    axes.plot(ball[-1, 0], ball[-1, upward], "x", color="tab:red", zorder=4)
    axes.set_aspect("equal")
    axes.set_axis_off()


def draw_court(side: Axes, top: Axes, court: Court) -> None:
    x, y = court.half_length, court.half_width
    side.plot([-x, x, 0, 0], [0, 0, 0, float(NET_HEIGHT)], color="0.6")
    top.plot([0, -x, -x, x, x, 0, 0], [-y, -y, y, y, -y, -y, y], color="0.6")


def draw_rallies(seed: int, settings: Mapping[str, Any]) -> None:
    figure, columns = plt.subplots(
        2, len(PICTURED), figsize=(10, 4.4), sharex=True, sharey="row", height_ratios=(4, 3), layout="constrained"
    )
    for (side, top), (a, b) in zip(columns.T, PICTURED, strict=True):
        rally = short_rally(a, b, seed, settings)
        draw_court(side, top, COURTS[settings["team_size"]])
        draw_view(side, rally, upward=2)
        draw_view(top, rally, upward=1)
        for name, colour, across in zip((a, b), SEAT_COLOURS, (0.75, 0.25), strict=True):
            top.text(across, 1.05, name, color=colour, size=12, ha="center", transform=top.transAxes)
    figure.savefig(PICTURE, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="rallies for each pair")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--team-size", type=int, choices=COURTS, default=3)
    parser.add_argument("--control", choices=("rates", "rotors"), default="rates")
    parser.add_argument("--picture", action="store_true", help="also redraw docs/images/rallies.png")
    options = parser.parse_args()

    settings = {"team_size": options.team_size, "control": options.control}
    results = {
        (a, b): play(a, b, games=options.games, seed=options.seed, settings=settings)
        for a, b in combinations_with_replacement(TEAMS, 2)
    }
    print_win_rates(results)
    print_self_play(results)
    print_spiker_attacks(results)
    if options.picture:
        draw_rallies(options.seed, settings)


if __name__ == "__main__":
    main()
