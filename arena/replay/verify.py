"""Proves a replay true by playing it again from its seeds and actions."""

import hashlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.outcome import FORFEITS, Entrant, Forfeit, Outcomes
from arena.replay.container import ReplayError
from arena.replay.playback import Playback, mismatches_explained, playable_scenario, records_to_play
from arena.replay.reader import Replay
from arena.replay.records import Chunk, WaveEnd, WaveStart, read_body
from arena.scenarios import Scenario
from arena.v1.replay_pb2 import ReplayFooter


@dataclass(frozen=True)
class Verified:
    scenario: Scenario
    entrants: tuple[Entrant, ...]
    outcomes: Outcomes
    digest: str


def verify_replay(path: str | PathLike[str]) -> Verified:
    """Raises ArenaError with the game and tick of the first difference, or with what keeps the file from being read."""
    replay = Replay(Path(path))
    scenario = playable_scenario(replay)
    # Forfeits are not simulated, so each wave's results are needed before its ticks.
    claims = (record.outcomes for record in read_body(replay.path, chunks=False) if isinstance(record, WaveEnd))
    digest, outcomes = hashlib.sha256(), []
    with mismatches_explained(replay):
        for record in records_to_play(replay, scenario):
            match record:
                case WaveStart():
                    playback = Playback(replay, scenario, record, next(claims))
                case Chunk():
                    playback.follow(record)
                case WaveEnd():
                    digest.update(playback.finish())
                    outcomes.append(record.outcomes)
                case ReplayFooter() if record.digest != digest.hexdigest():
                    raise ReplayError(replay.path, "its digest is not that of its games")
    games, waves = np.concatenate(outcomes), np.repeat(np.arange(len(outcomes)), [len(each) for each in outcomes])
    _check_forfeits(replay.path, scenario, games, waves)
    return Verified(scenario, replay.entrants, games, digest.hexdigest())


def _check_forfeits(path: Path, scenario: Scenario, outcomes: Outcomes, waves: NDArray[np.intp]) -> None:
    """Forfeits cannot be played again, but a seat's fault must have ended the match, all at one moment."""
    names = np.array(scenario.endings)[outcomes["ending"]]
    faulted = np.isin(names, FORFEITS) & (names != Forfeit.NON_FINITE_ACTION)
    if faulted.any():
        moments = waves.astype(np.int64) << 32 | outcomes["ticks"]
        fault = moments[faulted].min()
        later = moments > fault
        impossible = later & ~(faulted & (outcomes["ticks"] == 0)) | (names == Forfeit.NO_SHOW) & (fault > 0)
        if impossible.any():
            game = np.argmax(impossible)
            raise ReplayError(
                path, f"game {game}, tick {outcomes['ticks'][game]}: its ending does not fit the forfeits"
            )
