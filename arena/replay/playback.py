"""Playing recorded games again from their seeds and actions, and checking each tick against its record."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import ABSENT, DRAW, EVENT, Events, Outcomes
from arena.replay.container import ReplayError
from arena.replay.encoder import replay_header
from arena.replay.header import read_header
from arena.replay.reader import Replay
from arena.replay.records import Chunk, WaveEnd, WaveStart, read_body
from arena.scenarios import Scenario, load_scenario
from arena.scenarios.games import Games
from arena.scenarios.wave import Frame, Wave, wave_size
from arena.spec import Field, Spec
from arena.v1.replay_pb2 import ReplayFooter
from arena.wire.messages import decode_fields

_WINNERS = ("a win for seat 0", "a win for seat 1", "a draw", "a loss for both")


class OpenWave(Wave):
    """A wave that lets its simulation be looked at, for what a match has no use for, such as rewards."""

    @property
    def simulation(self) -> Games:
        return self._games


class Witness:
    """Is shown three moments of each tick, in this order. A subclass overrides those that it needs."""

    def asked(self, wave: OpenWave) -> None:
        """The seats observe now. Games that this tick's replies forfeit are still live."""

    def stepping(self, wave: OpenWave) -> None:
        """The live games are about to play the tick."""

    def stepped(self, wave: OpenWave, frame: Frame) -> None:
        """They have played it as recorded, and are still in their rows."""


class _MismatchError(Exception):
    def __init__(self, game: int, tick: int, what: str) -> None:
        super().__init__(f"game {game}, tick {tick}: {what}")


@contextmanager
def mismatches_explained(replay: Replay) -> Iterator[None]:
    try:
        yield
    except _MismatchError as mismatch:
        raise ReplayError(replay.path, str(mismatch)) from None


def seats_of(replay: Replay, scenario: Scenario) -> tuple[int, ...]:
    """Those that took part."""
    return (0,) if replay.entrants[1] == ABSENT and scenario.stops else (0, 1)


def playable_scenario(replay: Replay) -> Scenario:
    """Raises ArenaError unless this release has the sport and the rules that the replay was played under."""
    try:
        scenario = load_scenario(replay.scenario, replay.settings)
    except ArenaError as error:
        raise ReplayError(replay.path, str(error)) from None
    if scenario.rules_version != replay.rules_version:
        raise ReplayError(
            replay.path,
            f"it was played under version {replay.rules_version} of the rules, and this release has version "
            f"{scenario.rules_version}. It can be read, but not played again",
        )
    recorded, expected = read_header(replay.path), replay_header(scenario, replay.entrants, replay.games)
    for name in ("poses", "event_kinds", "endings", "metrics"):
        if getattr(recorded, name) != getattr(expected, name):
            raise ReplayError(replay.path, f"the {name} in its header are not those of its scenario")
    if layout(replay.spec, decode_fields(recorded.scenery)) != layout(scenario.spec, scenario.scenery):
        raise ReplayError(replay.path, "the spec in its header is not that of its scenario")
    return scenario


def layout(spec: Spec, scenery: tuple[Field, ...] = ()) -> object:
    """Without the descriptions, which a later release may word otherwise."""
    shapes = [[(each.name, each.shape) for each in group] for group in (spec.fields, spec.images, scenery)]
    return shapes, spec.drones, spec.controls, spec.tick_seconds


def records_to_play(replay: Replay, scenario: Scenario) -> Iterator[WaveStart | Chunk | WaveEnd | ReplayFooter]:
    """The replay's body, unless a wave would take more memory to play than a match of its settings may."""
    for record in read_body(replay.path):
        if isinstance(record, WaveStart) and len(record.seeds) > (most := wave_size(scenario.spec)):
            raise ReplayError(replay.path, f"a wave has more than the {most} games that its settings allow")
        yield record


class Playback:
    """One wave, simulated alongside its records. Use it inside `mismatches_explained`."""

    def __init__(
        self, replay: Replay, scenario: Scenario, start: WaveStart, claimed: Outcomes, witness: Witness | None = None
    ) -> None:
        self._wave = OpenWave(scenario, start.first_game, start.seeds, alone=len(seats_of(replay, scenario)) == 1)
        self._endings, self._claimed, self._witness = scenario.endings, claimed, witness or Witness()
        forfeited = (claimed["ending"] >= len(scenario.rulings)) & (claimed["winner"] != DRAW)
        self._forfeit_tick = np.where(forfeited, claimed["ticks"].astype(np.int64), -1)
        self._forfeit_ticks = set(self._forfeit_tick.tolist())
        for recorded, played in ((start.poses, self._wave.start_poses), (start.scenery, self._wave.scenery)):
            _compare(self._wave.live, 0, recorded, played, "the start is not the one that its seed gives")
        self._apply_forfeits()

    def follow(self, chunk: Chunk) -> None:
        wave = self._wave
        events: list[bytes] = []
        ends = np.cumsum(chunk.rows_by_tick).tolist()
        for tick, (begin, end) in enumerate(pairwise([0, *ends]), chunk.first_tick):
            if tick != wave.tick:
                raise _MismatchError(chunk.games[begin], wave.tick, f"the record goes on from tick {tick}")
            rows = begin + self._in_live_order(chunk.games[begin:end])
            self._witness.stepping(wave)
            wave.step(chunk.actions.take(rows, axis=1), partial(self._check, chunk, rows, events))
            self._apply_forfeits()
        self._check_events(chunk.events, np.frombuffer(b"".join(events), EVENT))

    def finish(self) -> bytes:
        """Returns the wave's part of the digest."""
        wave = self._wave
        if len(wave.live):
            raise _MismatchError(wave.live.min(), wave.tick, "the record stops before the game is over")
        for place, (claimed, played) in enumerate(zip(self._claimed, wave.outcomes, strict=True)):
            if claimed.tobytes() != played.tobytes():
                told, truth = self._describe(claimed), self._describe(played)
                what = f"the result is recorded as {told}, but is {truth}" if told != truth else "the metrics differ"
                raise _MismatchError(wave.first_game + place, played["ticks"], what)
        return wave.fingerprint()

    def _in_live_order(self, recorded: NDArray[np.int64]) -> NDArray[np.intp]:
        """For each live game, its row among one tick's. The format does not fix their order."""
        live = self._wave.live
        order = np.argsort(recorded, kind="stable")
        if not np.array_equal(recorded[order], np.sort(live, kind="stable")):
            game = min(np.setxor1d(recorded, live), default=recorded[0])
            raise _MismatchError(game, self._wave.tick, "the record and the rules differ on whether the game is over")
        return order[np.searchsorted(recorded, live, sorter=order)]

    def _apply_forfeits(self) -> None:
        wave = self._wave
        if len(wave.live):
            self._witness.asked(wave)
        if wave.tick in self._forfeit_ticks:
            rows = np.flatnonzero(self._forfeit_tick[wave.live - wave.first_game] == wave.tick)
            claimed = self._claimed[wave.live[rows] - wave.first_game]
            wave.end(rows, claimed["winner"], claimed["ending"])

    def _check(self, chunk: Chunk, rows: NDArray[np.int64], events: list[bytes], frame: Frame) -> None:
        tick = self._wave.tick - 1
        _compare(
            frame.games, tick, chunk.checksums[rows], frame.checksums, "the actions do not give the recorded state"
        )
        _compare(frame.games, tick, chunk.poses[rows], frame.poses, "the recorded pose is not the simulated one")
        events.append(frame.events.tobytes())
        self._witness.stepped(self._wave, frame)

    def _check_events(self, recorded: Events, played: Events) -> None:
        recorded, played = (events[np.argsort(events["game"], kind="stable")] for events in (recorded, played))
        if recorded.tobytes() != played.tobytes():
            shared = min(len(recorded), len(played))
            first = next((i for i in range(shared) if recorded[i].tobytes() != played[i].tobytes()), shared)
            event = played[first] if first < len(played) else recorded[first]
            tick = event["time"] // self._wave.spec.tick_seconds if first < len(played) else self._wave.tick
            raise _MismatchError(event["game"], int(tick), "the recorded events are not the simulated ones")

    def _describe(self, outcome: np.void) -> str:
        return f"{_WINNERS[outcome['winner']]} by {self._endings[outcome['ending']]} after {outcome['ticks']} ticks"


def _compare(
    games: NDArray[np.int32], tick: int, recorded: NDArray[np.number], played: NDArray[np.number], what: str
) -> None:
    differs = (recorded != played).any(axis=tuple(range(1, played.ndim)))
    if differs.any():
        raise _MismatchError(games[differs].min(), tick, what)
