"""Checking a league's log against its replays."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ParamSpec

from arena.errors import ArenaError
from arena.league.log import LoggedMatch
from arena.league.store import FILE_NAME, Store, game_rows
from arena.match.result import MatchResult
from arena.outcome import Entrant
from arena.replay.container import SUFFIX, ReplayError
from arena.replay.verify import verify_replay

Arguments = ParamSpec("Arguments")


def audit(path: Path) -> Iterator[int | ArenaError]:
    """Verify a replay, a folder of replays, or a league's folder. Yields each replay's games, or what is wrong."""
    if (path / FILE_NAME).is_file():
        with Store(path) as store:
            with store.transaction():
                entrants, matches = [each.entrant for each in store.entrants()], store.matches()
            yield from (_attempt(_audit_match, store, path, match, entrants) for match in matches)
    elif not path.is_dir():
        yield _attempt(_audit_file, path)
    elif files := sorted(path.glob(f"*{SUFFIX}")):
        yield from (_attempt(_audit_file, file) for file in files)
    else:
        yield ArenaError(f"{path} holds neither a league nor any {SUFFIX} file.")


def _attempt(check: Callable[Arguments, int], *args: Arguments.args, **kwargs: Arguments.kwargs) -> int | ArenaError:
    try:
        return check(*args, **kwargs)
    except ArenaError as error:
        return error


def _audit_file(path: Path) -> int:
    return len(verify_replay(path).outcomes)


def _audit_match(store: Store, folder: Path, match: LoggedMatch, entrants: list[Entrant]) -> int:
    path, number = folder / match.replay, match.pairing.number
    replay = verify_replay(path)
    seated = entrants[match.pairing.seats[0]], entrants[match.pairing.seats[1]]
    result = MatchResult(replay.scenario, seated, replay.outcomes, (None, None), 0, replay.digest)
    for what, logged, replayed in (
        ("entrants", seated, replay.entrants),
        ("digest", match.digest, replay.digest),
        ("score", (match.games, match.wins, match.draws), (result.games, result.wins, result.draws)),
        ("forfeits", match.forfeits, result.forfeits),
        ("games", store.games(number), game_rows(result)),
    ):
        if logged != replayed:
            raise ReplayError(path, f"the league's log of match {number} differs from this replay in the {what}")
    return result.games
