"""A league that runs on a thread, and competitors that connect to it from another."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import arena
from arena import admin, client
from arena.admin.access import amending
from arena.league.endpoint import read_endpoint
from arena.league.folder import is_running
from arena.league.store import Store
from tests.support import agents
from tests.support.commands import wait_until
from tests.support.leagues import write_league


class Competition:
    def __init__(self, folder, league, loop):
        self.folder, self.league, self.loop, self.leaves, self.clients = folder, league, loop, {}, []

    def enter(self, *names):
        return [admin.add_entrant(self.folder, name) for name in names]

    def join(self, invitation, agent=agents.hover, **options):
        """A future of the competitor's reports."""
        leave = self.leaves[invitation.entrant] = asyncio.Event()
        access = {"token": invitation.token, "pin": invitation.pin or None}
        work = client.compete(invitation.address, agent, leave=leave, **access, **options)
        self.clients.append(asyncio.run_coroutine_threadsafe(work, self.loop))
        return self.clients[-1]

    def leave(self, name):
        self.loop.call_soon_threadsafe(self.leaves[name].set)

    def matches(self, name=None):
        assert not (self.league.done() and self.league.exception())
        return admin.matches(self.folder, name)

    def wait_for_more(self, name=None, matches=1):
        before = len(self.matches(name))
        wait_until(lambda: len(self.matches(name)) >= before + matches)

    def states(self):
        return {row.entrant: row.state for row in admin.list_entrants(self.folder)}

    def actions(self):
        return [(note.action, note.subject) for note in admin.journal(self.folder)]


@contextmanager
def competition(folder, stage='format = "nash"', top="games = 2", entrants=None, paused=False, **options):
    file, out, drain = write_league(folder, entrants or {}, stage, top), folder / "out", threading.Event()
    if paused:
        with amending(out, create=True):
            pass
        admin.pause(out, "until all are entered")
    loop, started = asyncio.new_event_loop(), threading.Event()
    options = {"listen": "127.0.0.1:0", "drain": drain, "progress": lambda _: started.set()} | options
    with ThreadPoolExecutor(2) as threads:
        league = threads.submit(arena.run_league, file, out, **options)
        threads.submit(loop.run_forever)
        running = Competition(out, league, loop)
        try:
            wait_until(lambda: started.is_set() or (league.done() and league.result()))
            yield running
        finally:
            options["drain"].set()
            with suppress(Exception):
                league.result(30)
            asyncio.run_coroutine_threadsafe(_cancel_all(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
    league.result()
    assert not is_running(out)


def endpoint_of(folder):
    with Store(folder) as store:
        return read_endpoint(store)


async def _cancel_all():
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
