"""Running a league from its file to its last match."""

import shutil
import threading
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from arena.errors import ArenaError
from arena.league.file import read_league
from arena.league.folder import default_folder, open_to_run
from arena.league.standings import standings
from arena.league.store import Store
from arena.report.standings import Standings
from arena.runner.dispatcher import Progress
from arena.runner.hosting import Hosting
from arena.runner.loop import run_to_end
from arena.runner.season import Season, Services
from arena.runner.workforce import Workforce

_FULL_DISK_BYTES = 8 * 2**20  # a failed write gives back a little


def run_league(
    file: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    listen: str | None = None,
    address: str | None = None,
    tls: bool = False,
    certificate: str | PathLike[str] | None = None,
    key: str | PathLike[str] | None = None,
    plaintext: bool = False,
    metrics: str | None = None,
    reflection: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    device: str | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
    drain: threading.Event | None = None,
) -> Standings:
    """Start or resume the league in the folder `out`, and return its standings when the last stage ends.

    `out` defaults to runs/NAME beside the file. `listen` defaults to 127.0.0.1:50051 in a league with remote
    competitors, and to a free loopback port in any other. Beyond loopback, or with `tls`, it uses the `certificate`
    and its `key`, or else one that it makes. `address` is what competitors dial, where that differs. `workers`, by
    default the number of cores, is how many matches with an `agent` or a model are played at once. With `ray`, a
    cluster's address or "local", matches are played there. Torch agents play on `device`.

    Once `drain` is set it finishes the matches in play, and returns. It is also safe to interrupt: unfinished matches
    are played again.
    """
    league, folder = read_league(Path(file)), Path(out) if out else default_folder(Path(file))
    if workers is not None and workers < 1:
        raise ArenaError(f"A league needs at least one worker, not {workers}.")
    files = (Path(each) if each else None for each in (certificate, key))
    services = Services(Hosting(listen, address, plaintext, tls, *files), metrics, reflection)

    async def run(store: Store) -> None:
        async with Workforce(workers, ray, league.hang_seconds).open() as venue:
            await Season(league, store, venue, device, progress, drain or threading.Event()).run(services)

    try:
        with open_to_run(folder, league) as store:
            try:
                run_to_end(run(store))
            except ExceptionGroup as failures:  # the first stopped the league, and the rest follow from it
                raise failures.exceptions[0] from None
    except (ArenaError, OSError) as error:
        if folder.is_dir() and shutil.disk_usage(folder).free < _FULL_DISK_BYTES:
            raise ArenaError(
                f"The disk of {folder} is full, so the league has stopped. No recorded match is lost: "
                f"free some space, and run it again to resume.\n{error}"
            ) from None
        raise
    return standings(folder)
