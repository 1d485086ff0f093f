"""Verifying replays, and a league's log against its replays."""

from collections.abc import Iterator
from itertools import starmap
from operator import getitem
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.league.database import FILE_NAME
from arena.league.folder import EVALUATION, EXCERPT
from arena.league.log import LoggedMatch
from arena.league.store import GameRow, Store, game_rows
from arena.match.result import MatchResult
from arena.outcome import Entrant
from arena.replay.container import SUFFIX, ReplayError
from arena.replay.verify import Verified, verify_replay


class Finding(NamedTuple):
    games: int  # that were verified
    failure: str | None = None


class Claim(NamedTuple):
    """What a league's log says of one match."""

    match: LoggedMatch
    entrants: tuple[Entrant, Entrant]
    games: list[GameRow]
    names_hold: bool  # an evaluation renames its entrants, to tell them apart from later ones


def audit(path: Path) -> Iterator[Finding]:
    """A finding for each replay: one file, a folder of them, or every match of a league's folder."""
    return starmap(examine, find_replays(path))


def examine(replay: Path, claim: Claim | None) -> Finding:
    try:
        verified = verify_replay(replay)
        if claim:
            _compare(replay, claim, verified)
    except ArenaError as error:
        return Finding(0, str(error))
    return Finding(len(verified.outcomes))


def find_replays(path: Path) -> Iterator[tuple[Path, Claim | None]]:
    # An evaluation keeps its held-out games and each of its tasks in a league's folder of their own.
    if stores := sorted(store for place in ("", "held-out/", "tasks/*/") for store in path.glob(place + FILE_NAME)):
        for store in stores:
            yield from _logged_replays(store.parent)
    elif not path.is_dir():
        yield path, None
    elif files := sorted(path.glob(f"*{SUFFIX}")):
        yield from ((file, None) for file in files)
    else:
        raise ArenaError(f"{path} holds neither a league nor any {SUFFIX} file.")


def _logged_replays(folder: Path) -> Iterator[tuple[Path, Claim]]:
    with Store(folder) as store:
        with store.transaction():
            identity, entrants, matches = store.identity(), store.entrants(), store.matches()
        names_hold = not identity or identity.formats != [EVALUATION]
        for match in (match for match in matches if match.replay):
            first, second = (entrants[seat].entrant for seat in match.pairing.seats)
            yield folder / match.replay, Claim(match, (first, second), store.games(match.pairing.number), names_hold)


def _compare(path: Path, claim: Claim, replay: Verified) -> None:
    match = claim.match
    result = MatchResult(replay.scenario, claim.entrants, replay.outcomes, (None, None), 0, replay.digest)
    is_excerpt = match.replay.endswith(EXCERPT)
    # A team that failed to show up before it had ever joined had no version then.
    told = [slice(0 if claim.names_hold else 1, 2 if each.version else 1) for each in replay.entrants]
    of_the_games = (
        ("entrants", list(map(getitem, claim.entrants, told)), list(map(getitem, replay.entrants, told))),
        (
            "games",
            claim.games[: result.games] if is_excerpt else claim.games,
            game_rows(result.outcomes, result.scenario.endings),
        ),
    )
    of_the_whole = (
        ("digest", match.digest, replay.digest),
        ("score", (match.games, match.wins, match.draws), (result.games, result.wins, result.draws)),
        ("forfeits", match.forfeits, result.forfeits),
    )
    for what, logged, replayed in of_the_games if is_excerpt else (of_the_games[0], *of_the_whole, of_the_games[1]):
        if logged != replayed:
            raise ReplayError(path, f"the league's log of match {match.pairing.number} differs from it in the {what}")
