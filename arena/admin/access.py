"""Reaching a league's store from outside its server."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from arena.errors import ArenaError
from arena.league.database import require_league
from arena.league.folder import EVALUATION, folder_of, is_running, make_folder
from arena.league.journal import Journal
from arena.league.store import Store

log = logging.getLogger(__name__)

Place: TypeAlias = str | PathLike[str]

_SERVER_SECONDS = 10  # to act on a change. One that is still starting takes it in anyway.
_MAX_REASON = 500  # characters


@contextmanager
def amending(place: Place, *, create: bool = False) -> Iterator[Store]:
    """One transaction, which a running server has acted on when the block is over."""
    folder = folder_of(Path(place))
    if not create:
        require_league(folder)
    make_folder(folder)
    with Store(folder, writable=True, brief=True) as store:
        with store.transaction():
            if (identity := store.identity()) and identity.formats == [EVALUATION]:
                raise ArenaError(f"{folder} holds an evaluation, which has no organizer. Use `arena eval` on it.")
            yield store
        deadline = time.monotonic() + _SERVER_SECONDS
        while Journal(store).orders() and is_running(folder) and time.monotonic() < deadline:
            time.sleep(0.02)
    if identity is None:
        log.info("No league has run in %s yet. Start it there: arena run LEAGUE.toml --out %s", folder, folder)


def one_line(reason: str, *, required: bool = True) -> str:
    """A reason goes into logs, and to competitors' terminals."""
    line = " ".join(reason.split())
    if required and not line:
        raise ArenaError("Give a reason. It goes into the league's journal.")
    if len(line) > _MAX_REASON or not line.isprintable():
        raise ArenaError(f"A reason should be at most {_MAX_REASON} printable characters.")
    return line
