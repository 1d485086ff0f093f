"""The replays that some paths stand for."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from arena.league.audit import find_replays
from arena.league.folder import folder_of
from arena.outcome import Entrant
from arena.replay.reader import Replay


class Source(NamedTuple):
    replay: Replay
    match: int | None  # its number in a league's log
    entrants: tuple[Entrant, ...]  # by the log, where there is one: an evaluation renames its entrants


def find_sources(paths: Iterable[Path]) -> Iterator[Source]:
    """Each file once, as `arena replay verify` finds them, less a league's void matches."""
    seen: set[Path] = set()
    for file, claim in (found for path in paths for found in find_replays(folder_of(path))):
        if not (claim and claim.match.void) and file.resolve() not in seen:
            seen.add(file.resolve())
            replay = Replay(file)
            yield (
                Source(replay, claim.match.pairing.number, claim.entrants)
                if claim
                else Source(replay, None, replay.entrants)
            )
