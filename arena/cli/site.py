"""arena view and arena export"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.league import Site
from arena.cli.output import show_log

Source = Annotated[
    Path, Argument(metavar="PATH", help="A league's folder or file, an evaluation's folder, or a replay.")
]
Reveal = Annotated[bool, Option("--reveal", help="Also show what the league withholds from its teams.")]


def view(path: Source, site: Site = None, reveal: Reveal = False) -> None:
    """Serve the site of a league, an evaluation or a replay, until Ctrl-C."""
    from arena.web.server import serve_site

    show_log()
    with suppress(KeyboardInterrupt), serve_site(path, site, reveal=reveal) as url:
        print(url, flush=True)
        while True:
            time.sleep(3600)


def export(
    path: Source,
    out: Annotated[Path, Argument(metavar="SITE", help="A new folder, or an earlier export.")],
    replays: Annotated[int | None, Option(metavar="N", help="Only the latest N can be watched. [default: all]")] = None,
    reveal: Reveal = False,
) -> None:
    """Write the site as static files, for any web host. Exits with 1 if some part could not be read."""
    from arena.web.export import export_site

    files, failures = export_site(path, out, replays=replays, reveal=reveal)
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    print(f"Wrote {files:,} files to {out}.")
    if failures:
        raise Exit(1)
