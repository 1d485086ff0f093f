"""What each seat saw, did and earned in a tape's games, as a training environment would have told it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.envs.ledger import Ledger
from arena.outcome import ACTION_SCALE
from arena.replay.playback import OpenWave, Witness
from arena.replay.reader import Replay
from arena.scenarios import Scenario
from arena.scenarios.wave import Frame
from arena.study.png import to_png
from arena.study.tape import Tape

_BY_LEDGER = ("reward", "drone_rewards", "terminated", "truncated")


@dataclass(frozen=True)
class Episodes:
    """In the order of their games, then of their seats."""

    games: NDArray[np.intp]
    seats: NDArray[np.intp]
    lengths: NDArray[np.intp]
    steps: dict[str, NDArray[Any]]  # by column, a row for each tick of one episode after another
    images: dict[str, list[bytes]]  # a PNG file for each of those rows


def play_episodes(replay: Replay, scenario: Scenario, tape: Tape, wanted: NDArray[np.bool_]) -> Episodes | None:
    """`wanted` is [games, seats]. None if no such seat played a tick."""
    if not wanted.any():
        return None
    scribe = _Scribe(scenario, tape.games, wanted)
    tape.play(replay, scenario, scribe)
    return scribe.episodes()


class _Scribe(Witness):
    """Notes whole ticks as they come, and sorts them out at the end: work for each tick is what takes the time."""

    def __init__(self, scenario: Scenario, games: range, wanted: NDArray[np.bool_]) -> None:
        self._games, self._wanted = games, wanted.T.ravel()  # by the ledger's rows
        self._seats = np.flatnonzero(wanted.any(axis=0))
        self._ledger = Ledger(scenario, len(games), 2, {}, None)
        self._ledger.open(np.arange(len(games)))
        self._terms = np.zeros((len(games), 2, scenario.spec.drones, len(scenario.reward_terms)), np.float32)
        self._live: NDArray[np.int32] | None = None
        self._notes: defaultdict[str, list[NDArray[Any]]] = defaultdict(list)
        self._cameras = {each.name: _Camera() for each in scenario.spec.images}

    def stepping(self, wave: OpenWave) -> None:
        if wave.live is not self._live:
            self._live, self._places = wave.live, (wave.live - self._games.start).astype(np.intp)
            self._rows = (self._seats[:, None] * len(self._games) + self._places).ravel()
        state, images = wave.simulation.observe(*self._seats.tolist())
        self._notes["observation"].append(state)
        for name, image in images.items():
            self._cameras[name].note(self._rows, image, (self._wanted & self._ledger.playing)[self._rows])

    def stepped(self, wave: OpenWave, frame: Frame) -> None:
        self._terms[self._places] = wave.simulation.rewards()
        events = frame.events
        if len(events):
            events = events.copy()
            events["game"] -= self._games.start
        entry, _ = self._ledger.enter(events, self._terms)
        self._notes["row"].append(self._rows)
        self._notes["action"] += [frame.actions[seat] for seat in self._seats.tolist()]
        for name in (*_BY_LEDGER, "played"):
            self._notes[name].append(getattr(entry, name).take(self._rows, axis=0))

    def episodes(self) -> Episodes | None:
        if not self._notes:
            return None
        rows = np.concatenate(self._notes.pop("row"))
        kept = np.flatnonzero(np.concatenate(self._notes.pop("played")) & self._wanted[rows])
        if not len(kept):
            return None
        seats, places = np.divmod(rows[kept], len(self._games))
        keys = (2 * places + seats).astype(np.uint16)  # which numpy sorts by radix
        order, counts = kept[np.argsort(keys, kind="stable")], np.bincount(keys)
        present = np.flatnonzero(counts)
        lengths = counts[present]
        ends = lengths.cumsum()
        steps = {name: np.concatenate(self._notes.pop(name)).take(order, axis=0) for name in list(self._notes)}
        steps["action"] = steps["action"] * np.float32(1 / ACTION_SCALE)
        steps["tick"] = np.arange(len(order)) - (ends - lengths).repeat(lengths)
        steps["truncated"][ends - 1] = ~steps["terminated"][ends - 1]  # a forfeit cuts an episode short too
        images = {name: [camera.files[row] for row in order.tolist()] for name, camera in self._cameras.items()}
        return Episodes(self._games.start + present // 2, present % 2, lengths, steps, images)


class _Camera:
    """Compresses images as they come, since one game's can take gigabytes."""

    def __init__(self) -> None:
        self.files: list[bytes] = []
        self._latest: dict[int, tuple[bytes, bytes]] = {}  # by row: the pixels, and their file

    def note(self, rows: NDArray[np.intp], images: NDArray[np.uint8], kept: NDArray[np.bool_]) -> None:
        for row, image, keep in zip(rows.tolist(), images, kept.tolist(), strict=True):
            # A camera may be slower than the ticks, and show one frame twice.
            if keep and (pixels := image.tobytes()) != self._latest.get(row, (None,))[0]:
                self._latest[row] = pixels, to_png(image)
            self.files.append(self._latest[row][1] if keep else b"")
