"""arena demo, arena run and arena standings"""

import logging
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arena.cli.output import AsCsv, AsJson, ReportOutput, Save, show, show_log
from arena.cli.settings import Device, Ray

log = logging.getLogger(__name__)

_LAST_LOOK_SECONDS = 8  # for open pages to take in the final standings

Folder = Annotated[
    Path, Argument(metavar="DIR", help="The league's folder, or its file if that is in runs/ beside it.")
]


Site = Annotated[
    str | None, Option(metavar="HOST:PORT", help="Serve the site there. [default: a free port on loopback]")
]


def demo(
    scenario: Annotated[str | None, Argument(help="The sport.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The league's folder. [default: a new one in runs/]")
    ] = None,
    site: Site = None,
) -> None:
    """Run a league of the house teams, each as its own process, over gRPC."""
    from arena.runner.demo import prepare_demo
    from arena.scenarios import DEFAULT

    show_log()
    folder = out or Path("runs", time.strftime("demo-%Y%m%d-%H%M%S"))
    _host(prepare_demo(scenario or DEFAULT, folder), folder, site, lambda visited: visited and sys.stdout.isatty())


def run(
    file: Annotated[Path, Argument(metavar="LEAGUE.toml", help="The league file.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The league's folder. [default: runs/NAME beside the file]")
    ] = None,
    listen: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Beyond loopback it uses TLS. [default: 127.0.0.1:50051]")
    ] = None,
    address: Annotated[str | None, Option(metavar="HOST:PORT", help="What competitors dial, if that differs.")] = None,
    certificate: Annotated[
        Path | None, Option(metavar="FILE", help="A PEM chain. [default: one that the league makes, to be pinned]")
    ] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="That certificate's private key.")] = None,
    tls: Annotated[bool, Option("--tls", help="Use TLS on loopback too.")] = False,
    plaintext: Annotated[bool, Option("--plaintext", help="No TLS beyond loopback, as behind a proxy.")] = False,
    site: Site = None,
    keep_site: Annotated[bool, Option("--keep-site", help="Serve it after the last stage too, until Ctrl-C.")] = False,
    metrics: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve Prometheus metrics there.")] = None,
    reflection: Annotated[bool, Option("--reflection", help="Serve gRPC reflection.")] = False,
    workers: Annotated[int | None, Option(help="Matches of local agents at once. [default: the cores]")] = None,
    ray: Ray = None,
    device: Device = None,
) -> None:
    """Start or resume a league, and print its standings when it ends. SIGTERM lets the matches in play finish."""
    from arena.league.folder import default_folder

    _host(
        *(file, out or default_folder(file), site, lambda _: keep_site),
        listen=listen,
        address=address,
        tls=tls,
        certificate=certificate,
        key=key,
        plaintext=plaintext,
        metrics=metrics,
        reflection=reflection,
        workers=workers,
        ray=ray,
        device=device,
    )


def _host(file: Path, folder: Path, site: str | None, keeps_site: Callable[[bool], bool], **options: Any) -> None:
    """`keeps_site` is told at the end whether anyone has visited it."""
    from arena.cli.progress import resumable
    from arena.league.folder import REPLAYS
    from arena.report.terminal import render
    from arena.runner.league import run_league
    from arena.web.sidecar import Sidecar

    show_log(timed=True)
    drain = _drain_on_sigterm()
    with Sidecar(folder, site) as sidecar:
        with redirect_stdout(sys.stderr), resumable(folder) as progress:  # what Ray prints is not a result
            log.info("The site is at %s", sidecar.url)
            table = run_league(file, folder, progress=progress, drain=drain, **options)
        show(render(table))
        print(f"Replays: {folder / REPLAYS}", flush=True)
        print(f"To see the site again: arena view {shlex.quote(str(folder))}", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            if drain.is_set():
                print(f"Stopped with no match unfinished. Running in {folder} again resumes.", file=sys.stderr)
            elif keeps_site(sidecar.was_visited):
                log.info("The site stays at %s until Ctrl-C", sidecar.url)
                while not drain.is_set():
                    time.sleep(0.1)
            elif sidecar.was_visited:
                time.sleep(_LAST_LOOK_SECONDS)


def standings(folder: Folder, as_json: AsJson = False, as_csv: AsCsv = False, save: Save = None) -> None:
    """Print a league's standings and win-rate matrix. It may be running. As CSV, they have the roster's columns."""
    from arena.league.standings import standings
    from arena.report.frames import Report

    ReportOutput(as_json, as_csv, save).emit(Report(standings(folder)))


def _drain_on_sigterm() -> threading.Event:
    """A second one stops at once, as Ctrl-C does."""
    drain = threading.Event()

    def begin(*_: object) -> None:
        drain.set()
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    if signal.getsignal(signal.SIGTERM) != signal.SIG_IGN:
        signal.signal(signal.SIGTERM, begin)
    return drain
