"""Games that start together and are each played to their end. A match is one or more waves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.outcome import RULING, Events, outcome_dtype
from arena.physics.lanes import Rows
from arena.scenarios.games import Presence
from arena.scenarios.scenario import Scenario
from arena.spec import Observation, Spec

MAX_WAVE_GAMES = 4096
_MAX_TICK_BYTES = 3 * 2**20  # under gRPC's default limit of 4 MiB a message


def wave_size(spec: Spec) -> int:
    """How many games a wave may have."""
    row_bytes = 4 * (2 + spec.state_size) + sum(image.size for image in spec.images)
    return max(1, min(MAX_WAVE_GAMES, _MAX_TICK_BYTES // row_bytes))


class Frame(NamedTuple):
    """One tick of the games that played it, a row each. Poses and checksums are from after the step."""

    games: NDArray[np.int32]
    actions: NDArray[np.int16]  # [seats, rows, *action_shape]
    poses: NDArray[np.int16]
    checksums: NDArray[np.uint32]
    events: Events  # with games given by id

    def below(self, game: int) -> "Frame":
        """Of the games with a lower id."""
        rows, events = np.flatnonzero(self.games < game), self.events.compress(self.events["game"] < game)
        return Frame(self.games[rows], self.actions[:, rows], self.poses[rows], self.checksums[rows], events)


class Wave:
    """The games with ids from `first_game` on, one for each seed. Sides alternate with the id.

    With `alone`, seat 1 is withdrawn from them all.
    """

    def __init__(self, scenario: Scenario, first_game: int, seeds: NDArray[np.uint64], *, alone: bool = False) -> None:
        rows = np.arange(len(seeds))
        self.first_game = first_game
        self.seeds = seeds
        self.tick = 0
        self.live = (first_game + rows).astype(np.int32)  # the id of the game in each row; replaced, never changed
        self.outcomes = np.zeros(len(seeds), outcome_dtype(len(scenario.metrics)))  # by id; complete once none is live
        self.outcomes["side"] = self.live % 2
        self.spec, self._has_stops = scenario.spec, bool(scenario.stops)
        self._games = scenario.games(len(seeds))
        self._games.reset(rows, seeds, self.outcomes["side"])
        if alone:
            self._games.withdraw(rows, 1)
        self._final_states = self._games.states(rows)
        self.start_poses, self.scenery = self._games.poses(), self._games.scenery(self._final_states)

    def observe(self, seat: int) -> Observation:
        ticks = np.empty(len(self.live), np.int32)
        ticks.fill(self.tick)
        state, images = self._games.observe(seat)
        return Observation(self.spec, self.live.copy(), ticks, state, images)

    def is_playing(self, seat: int, rows: Rows) -> NDArray[np.bool_]:
        """False in those of these rows where the seat has stopped, and waits for the other."""
        return np.asarray(self._games.presence(self._games.states(rows))[:, seat] == Presence.PLAYING)

    def step(self, actions: NDArray[np.int16], camera: Callable[[Frame], None] | None = None) -> None:
        """Play a tick, show it to `camera`, and take out the games that it ends."""
        events = self._games.step(actions)
        self.tick += 1
        eventful = len(events) > 0  # numpy takes as long over no events as over a few
        if eventful:
            ruled = events["kind"] == RULING
            ended = events["game"][ruled]
            events["game"] = self.live.take(events["game"])
        if camera:
            camera(Frame(self.live, actions, self._games.poses(), self._games.checksums(), events))
        if eventful and len(ended):
            self.end(ended, events["seat"][ruled], events["detail"][ruled])

    def end(self, rows: Rows, winners: ArrayLike, endings: ArrayLike) -> Rows:
        """Take these games out with a ruling or a forfeit. Returns the old row of each game that is left."""
        places = self.live[rows] - self.first_game
        self.outcomes["winner"][places] = winners
        self.outcomes["ending"][places] = endings
        self.outcomes["ticks"][places] = self.tick
        self._final_states.put(places, self._games.states(rows))
        order = self._games.drop(rows)
        self.live = self.live[order]
        if not len(self.live):
            self._measure()
        return order

    def _measure(self) -> None:
        """A run that a rival's forfeit cut short says nothing of its seat. A forfeiter's own counts as it stands."""
        self.outcomes["metrics"] = self._games.metrics(self._final_states)
        if self._has_stops:
            won = self.outcomes["winner"][:, None] == np.arange(2)
            self.outcomes["metrics"][won & (self._games.presence(self._final_states) == Presence.PLAYING)] = np.nan

    def fingerprint(self, games: int | None = None) -> bytes:
        """What a digest covers of a finished wave, or of its first `games`: every final state, winner and ending."""
        parts = self._final_states, self.outcomes["winner"], self.outcomes["ending"]
        return b"".join(part[:games].tobytes() for part in parts)
