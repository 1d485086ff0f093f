"""The authority on a match. It hands out observations and takes replies, and does not care where they come from."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.outcome import NEITHER, Fault, Forfeit, Outcomes
from arena.player import Reply
from arena.replay.encoder import WaveEncoder, replay_header
from arena.replay.writer import ReplayWriter
from arena.scenarios import Scenario
from arena.scenarios.games import quantize
from arena.scenarios.wave import Wave, wave_size
from arena.spec import Observation

_NO_FORFEIT = -1


class Referee:
    """Call `play` until `finished`, then `conclude`. As a context manager it removes an unfinished replay."""

    def __init__(self, terms: Terms) -> None:
        self.finished = False
        self._terms, self._scenario, self._seeds = terms, terms.scenario, terms.game_seeds()
        self._action_shape = terms.scenario.spec.action_shape
        self._faults: list[Fault | None] = [None, None]
        self._outcomes: list[Outcomes] = []
        self._digest = hashlib.sha256()
        self._writer: ReplayWriter | None = None
        if terms.replay:
            header = replay_header(terms.scenario, terms.entrants, min(terms.games, terms.replay_games))
            self._writer = ReplayWriter(terms.replay, header)
        self._wave = self._begin_wave(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()

    @property
    def reply_shape(self) -> tuple[int, ...]:
        return len(self._wave.live), *self._action_shape

    def observe(self, seat: int) -> Observation:
        return self._wave.observe(seat)

    def play(self, replies: Sequence[Reply | None]) -> None:
        """One tick. A seat's reply is None if it is absent, and may be if the other's is a fault."""
        actions = np.zeros((2, *self.reply_shape), np.int16)
        in_order = True
        for seat, reply in enumerate(replies):
            if isinstance(reply, Fault):
                self._faults[seat], in_order = reply, False
            elif reply is not None:
                in_order &= quantize(reply, actions[seat])
        if not in_order:
            actions = actions.take(self._forfeit(replies), axis=1)
        if self._writer:
            self._writer.send_off()
        if len(self._wave.live):
            self._wave.step(actions, self._writer.add if self._writer and self._writer.wants_frames else None)
        while not self.finished and not len(self._wave.live):
            self._end_wave()

    def conclude(self, elapsed: Callable[[], float]) -> MatchResult:
        """Blocks until the replay is safely on disk. `elapsed` tells the seconds since the first tick."""
        digest, faults = self._digest.hexdigest(), (self._faults[0], self._faults[1])
        if self._writer:
            self._writer.finish()
        outcomes = np.concatenate(self._outcomes)
        return MatchResult(self._scenario, self._terms.entrants, outcomes, faults, elapsed(), digest)

    def _begin_wave(self, first_game: int) -> Wave:
        seeds = self._seeds[first_game : first_game + wave_size(self._scenario.spec)]
        wave = Wave(self._scenario, first_game, seeds, alone=self._terms.alone)
        if self._writer:
            self._writer.begin_wave(wave)
        return wave

    def _end_wave(self) -> None:
        wave = self._wave
        self._outcomes.append(wave.outcomes)
        self._digest.update(wave.fingerprint())
        if self._writer:
            self._writer.end_wave()
        next_game = wave.first_game + len(wave.seeds)
        self.finished = next_game == self._terms.games
        if not self.finished:
            self._wave = self._begin_wave(next_game)
            if any(self._faults):
                self._forfeit(self._faults)

    def _forfeit(self, replies: Sequence[Reply | None]) -> NDArray[np.intp]:
        """End the games that these replies forfeit. Returns the old row of each game that is left."""
        endings = np.full((2, len(self._wave.live)), _NO_FORFEIT)
        for seat, reply in enumerate(replies):
            if isinstance(reply, Fault):
                endings[seat] = self._scenario.endings.index(reply.reason)
            elif reply is not None:
                broken = np.flatnonzero(~np.isfinite(reply).all(axis=(1, 2)))
                broken = broken[self._wave.is_playing(seat, broken)]  # a finisher's actions do nothing
                endings[seat, broken] = self._scenario.endings.index(Forfeit.NON_FINITE_ACTION)
        lost = endings != _NO_FORFEIT
        rows = np.flatnonzero(lost.any(axis=0))
        winners = np.where(lost.all(axis=0), NEITHER, lost[0])
        return self._wave.end(rows, winners[rows], np.where(lost[0], endings[0], endings[1])[rows])


def warm_up(scenario: Scenario) -> None:
    """Compile or load the kernels that a match needs, so that no match has to wait for them."""
    wave = Wave(scenario, 0, np.zeros(1, np.uint64))
    actions = np.empty((2, 1, *scenario.spec.action_shape), np.int16)
    for seat in range(2):
        reply = np.zeros(actions.shape[1:], np.float32)
        reply.flags.writeable = seat == 0  # one from the wire is read-only, which is a type of its own to a kernel
        quantize(reply, actions[seat])
    wave.observe(0)
    WaveEncoder(wave, 1).start()
    wave.step(actions, camera=lambda frame: None)
