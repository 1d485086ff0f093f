"""An agent's actions in a recorded game, against those that were played."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.outcome import ACTION_SCALE, FORFEITS, NOBODY, RULING, Forfeit
from arena.replay.reader import RecordedGame, Replay

TOLERANCE = 1e-4  # three steps of the rounding, which a network's last bits can move by one
_REPEATABLE = (Forfeit.CRASH, Forfeit.MALFORMED_ACTION, Forfeit.NON_FINITE_ACTION)  # the others need a clock


@dataclass(frozen=True)
class Failure:
    """What would have forfeited the game. The agent is asked nothing after it."""

    tick: int
    reason: str  # a kind of forfeit
    detail: str
    traceback: str  # empty without an exception


@dataclass(frozen=True)
class Difference:
    """Of one control of one drone. Values are as applied: clipped to [−1, 1] and rounded."""

    tick: int
    time: float  # s
    drone: int
    control: str
    recorded: float
    given: float  # by the agent
    size: float


@dataclass(frozen=True)
class Stretch:
    """Ticks in a row that each differ by more than the tolerance."""

    first_tick: int
    last_tick: int
    drones: tuple[int, ...]  # this and the next: all that differ somewhere in it
    controls: tuple[str, ...]
    largest: Difference


@dataclass(frozen=True, eq=False)
class Comparison:
    replay: Replay
    game: int
    recorded: RecordedGame
    seat: int
    seat_reason: str  # why this seat was compared
    agent: str
    steps: NDArray[np.int16]  # [ticks, drones, controls]: the agent's actions as rounded, while the seat played
    failure: Failure | None
    tolerance: float

    @property
    def actions(self) -> NDArray[np.float32]:
        """[ticks, drones, controls]: the agent's, on the scale of `recorded.actions`."""
        return self.steps * np.float32(1 / ACTION_SCALE)

    @property
    def same(self) -> bool:
        """Every action is within the tolerance, and the agent fails where the seat did and nowhere else."""
        return not self.stretches and (self.fails_again or not (self.failure or self.should_fail))

    @property
    def should_fail(self) -> bool:
        """The seat forfeited by something that its policy did, and would do again."""
        return forfeited_by(self.recorded, self.seat) and self.recorded.ending in _REPEATABLE

    @property
    def fails_again(self) -> bool:
        """At the tick of the seat's forfeit, and for its reason. If both seats forfeited, only seat 0's is known."""
        game, failure = self.recorded, self.failure
        if not failure or not forfeited_by(game, self.seat) or failure.tick != len(game.actions):
            return False
        return failure.reason == game.ending or (game.winner is None and self.seat == 1)

    @property
    def ticks(self) -> int:
        """How many were compared."""
        return len(self._sizes)

    @property
    def differing_ticks(self) -> int:
        return sum(each.last_tick - each.first_tick + 1 for each in self.stretches)

    @property
    def first(self) -> Difference | None:
        """The largest difference in the first tick that differs."""
        return self._largest(tick := self.stretches[0].first_tick, tick + 1) if self.stretches else None

    @property
    def largest(self) -> Difference | None:
        """Even if it is within the tolerance."""
        return self._largest(0, self.ticks) if self._sizes.any() else None

    @cached_property
    def stretches(self) -> list[Stretch]:
        beyond, controls = self._sizes > self.tolerance, self.replay.spec.controls
        edges = np.flatnonzero(np.diff(beyond.any(axis=(1, 2)), prepend=False, append=False))
        return [
            Stretch(
                first,
                stop - 1,
                tuple(np.flatnonzero(beyond[first:stop].any(axis=(0, 2))).tolist()),
                tuple(controls[each] for each in np.flatnonzero(beyond[first:stop].any(axis=(0, 1)))),
                self._largest(first, stop),
            )
            for first, stop in edges.reshape(-1, 2).tolist()
        ]

    @property
    def events(self) -> list[dict[str, Any]]:
        """The game's, less its ruling, each with the tick in which it fell."""
        tick_seconds, last = self.replay.spec.tick_seconds, len(self.recorded.actions) - 1
        return [
            {
                # One at the very end of a tick belongs to that tick, whichever way its time was rounded.
                "tick": int(np.clip(np.nan_to_num(event["time"]) / tick_seconds - 1e-3, 0, last)),
                "time": round(float(event["time"]), 4),
                "kind": self.replay.event_kinds[event["kind"]],
                **{key: None if event[key] == NOBODY else int(event[key]) for key in ("seat", "drone")},
            }
            for event in self.recorded.events
            if event["kind"] != RULING
        ]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        parts = {"first": self.first, "largest": self.largest, "failure": self.failure}
        return {
            "same": self.same,
            "game": self.game,
            "seat": self.seat,
            "seat_reason": self.seat_reason,
            "entrant": self.replay.entrants[self.seat].name,
            "agent": self.agent,
            "tolerance": self.tolerance,
            "ticks": self.ticks,
            "differing_ticks": self.differing_ticks,
            **{key: part and asdict(part) for key, part in parts.items()},
            "stretches": [asdict(each) for each in self.stretches],
            "events": self.events,
            "winner": self.recorded.winner,
            "ending": self.recorded.ending,
        }

    @cached_property
    def _sizes(self) -> NDArray[np.float64]:
        """[ticks, drones, controls]. A forfeit's tick has no recorded action."""
        count = min(len(self.steps), len(self.recorded.actions))
        played = np.rint(self.recorded.actions[:count, self.seat].astype(float) * ACTION_SCALE)
        return np.asarray(np.abs(self.steps[:count] - played) / ACTION_SCALE)

    def _largest(self, first: int, stop: int) -> Difference:
        sizes, spec = self._sizes[first:stop], self.replay.spec
        offset, drone, control = map(int, np.unravel_index(sizes.argmax(), sizes.shape))
        tick = first + offset
        values = (
            self.recorded.actions[tick, self.seat, drone, control],
            self.steps[tick, drone, control] / ACTION_SCALE,
            sizes[offset, drone, control],
        )
        recorded, given, size = (round(float(value), 6) for value in values)
        return Difference(
            tick, round(tick * spec.tick_seconds, 4), drone, spec.controls[control], recorded, given, size
        )


def forfeited_by(game: RecordedGame, seat: int) -> bool:
    return game.ending in FORFEITS and game.winner != seat
