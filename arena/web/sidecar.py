"""A running league's site, in a process of its own that gives way to the matches. It starts at the first visit."""

import logging
import multiprocessing
import os
import select
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.league.database import FILE_NAME
from arena.runner.process import child_environment
from arena.web.address import listener, url_of

log = logging.getLogger(__name__)

_NICENESS = 10
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 2


@contextmanager
def beside(folder: Path, site: str | None) -> Iterator[str]:
    """Yields the URL. The folder need not exist yet."""
    stop = threading.Event()
    with listener(site) as listening:
        keeper = threading.Thread(target=_keep, args=(folder, listening, site is not None, stop), daemon=True)
        keeper.start()
        try:
            yield url_of(listening)
        finally:
            stop.set()
            keeper.join()


def _keep(folder: Path, listening: socket.socket, is_published: bool, stop: threading.Event) -> None:
    while not stop.wait(_POLL_SECONDS):
        if (folder / FILE_NAME).exists() and select.select([listening], [], [], 0)[0]:
            process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(folder, listening, is_published)
            )
            process.start()
            while process.is_alive() and not stop.wait(_POLL_SECONDS):
                pass
            process.kill()
            process.join()
            stop.wait(_RESTART_SECONDS)


def _serve(folder: Path, listening: socket.socket, is_published: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(child_environment())  # before numpy is imported
    with suppress(AttributeError):  # POSIX only
        os.nice(_NICENESS)
    from arena.web.league import LeagueSite
    from arena.web.server import http_server

    try:
        server = http_server(LeagueSite(folder, reveal=False), is_published=is_published)
    except ArenaError as error:
        log.warning("The site cannot start: %s", error)
        return
    threading.Thread(target=server.run, args=([listening],), daemon=True).start()
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
