"""A comparison as lines for people to read."""

from collections.abc import Iterator

from arena.study.comparison import Comparison, Difference, Stretch, forfeited_by
from arena.study.words import ending_of, printable, seat_name, without_winner

_MAX_STRETCHES = 20


def account(comparison: Comparison, *, has_seed: bool, all_games: bool) -> Iterator[str]:
    """`exact` says that the agent had the match's seed and batches, so that neither can explain a difference."""
    seat, name = comparison.seat, seat_name(comparison.replay, comparison.seat)
    yield f"{comparison.agent} in game {comparison.game}, in place of seat {seat}, {name} ({comparison.seat_reason})"
    yield ""
    yield f"{'tick':>9}  {'time':>8}"
    for tick, _, ticks, seconds, text in sorted(_timeline(comparison), key=lambda line: line[:2]):
        time = tick * comparison.replay.spec.tick_seconds if seconds is None else seconds
        yield f"{ticks:>9}  {time:6.2f} s  {text}"
    yield ""
    if comparison.failure and comparison.failure.traceback:
        yield comparison.failure.traceback
        yield ""
    yield from _verdict(comparison)
    if not (comparison.same or has_seed):
        yield "If the agent uses its seed, as most house agents do, give the match's --seed: a replay does not hold it."
    if not (comparison.same or all_games):
        yield "If the agent draws on global generators, or minds its batch, add --all-games."


def _timeline(comparison: Comparison) -> Iterator[tuple[int, int, str, float | None, str]]:
    """Each line's tick, its place within that tick, its ticks as text, its time if not the tick's, and its words."""
    game, replay, stretches = comparison.recorded, comparison.replay, comparison.stretches
    for each in stretches[:_MAX_STRETCHES]:
        span = f"{each.first_tick}-{each.last_tick}" if each.last_tick > each.first_tick else str(each.first_tick)
        yield each.first_tick, 0, span, None, f"DIFFERS in {_stretch(each)}"
    if rest := stretches[_MAX_STRETCHES:]:
        span = f"{rest[0].first_tick}-{rest[-1].last_tick}"
        yield rest[0].first_tick, 0, span, None, f"DIFFERS in {len(rest)} more stretches, which --json lists"
    for event in comparison.events:
        who = "".join(f", {key} {event[key]}" for key in ("seat", "drone") if event[key] is not None)
        yield event["tick"], 1, str(event["tick"]), event["time"], printable(event["kind"]) + who
    if failure := comparison.failure:
        yield failure.tick, 0, str(failure.tick), None, f"FAILS by {failure.reason}: {failure.detail}"
    result = (
        without_winner(game) if game.winner is None else f"Seat {game.winner}, {seat_name(replay, game.winner)}, wins"
    )
    yield len(game.actions), 2, "end", None, f"{result}: {ending_of(game)}"


def _stretch(stretch: Stretch) -> str:
    drones = f"drone{'s' * (len(stretch.drones) > 1)} {', '.join(map(str, stretch.drones))}"
    return f"{', '.join(stretch.controls)} of {drones}; most at tick {stretch.largest.tick}, {_values(stretch.largest)}"


def _values(each: Difference) -> str:
    return f"by {each.size:.3g}: drone {each.drone}'s {each.control} is {each.given:+.4f}, not {each.recorded:+.4f}"


def _verdict(comparison: Comparison) -> Iterator[str]:
    word, game, failure = "Same" if comparison.same else "Different", comparison.recorded, comparison.failure
    if first := comparison.first:
        yield (
            f"{word}: {comparison.differing_ticks} of {comparison.ticks} ticks differ by over {comparison.tolerance:g}."
            f" The first is tick {first.tick}, at {first.time:.2f} s, {_values(first)}."
        )
    elif not comparison.ticks:
        yield f"{word}: there were no actions to compare."
    else:
        how = f"to within {comparison.largest.size:.2g}" if comparison.largest else "exactly"
        yield f"{word}: the actions of {comparison.ticks} ticks are as recorded, {how}."
    if failure:
        yield f"It fails at tick {failure.tick}, {'as the seat did' if comparison.fails_again else 'unlike the seat'}."
    elif forfeited_by(game, comparison.seat):
        cause = "" if comparison.should_fail else ", which depends on a clock or a link"
        yield f"It does not fail at tick {len(game.actions)}, where the seat forfeited by {game.ending}{cause}."
