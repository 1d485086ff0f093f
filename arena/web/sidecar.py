"""A running league's site, in a process of its own that gives way to the matches. It starts at the first visit."""

import logging
import multiprocessing
import os
import select
import signal
import socket
import threading
from pathlib import Path
from typing import Self

from arena.errors import ArenaError
from arena.league.database import FILE_NAME
from arena.runner.process import child_environment, give_way
from arena.web.address import listener, url_of

log = logging.getLogger(__name__)

_NICENESS = 10
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 2


class Sidecar:
    """Serves at `url` while it is entered. The folder need not exist yet."""

    def __init__(self, folder: Path, site: str | None) -> None:
        self.was_visited = False
        self._folder, self._site, self._stop = folder, site, threading.Event()

    def __enter__(self) -> Self:
        self._listening = listener(self._site)
        self.url, self._keeper = url_of(self._listening), threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._listening:
            self._stop.set()
            self._keeper.join()

    def _keep(self) -> None:
        stop, arguments = self._stop, (self._folder, self._listening, self._site is not None)
        while not stop.wait(_POLL_SECONDS):
            if (self._folder / FILE_NAME).exists() and select.select([self._listening], [], [], 0)[0]:
                self.was_visited = True
                process = multiprocessing.get_context("spawn").Process(target=_serve, args=arguments)
                process.start()
                while process.is_alive() and not stop.wait(_POLL_SECONDS):
                    pass
                process.kill()
                process.join()
                stop.wait(_RESTART_SECONDS)


def _serve(folder: Path, listening: socket.socket, is_published: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(child_environment())  # before numpy is imported
    from arena.web.league import LeagueSite
    from arena.web.server import http_server

    try:
        server = http_server(LeagueSite(folder, reveal=False), is_published=is_published)
    except ArenaError as error:
        log.warning("The site cannot start: %s", error)
        return
    give_way(_NICENESS)
    threading.Thread(target=server.run, args=([listening],), daemon=True).start()
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
