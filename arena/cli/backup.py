"""arena backup and arena restore"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from arena.cli.league import Folder

if TYPE_CHECKING:
    from arena.admin.backups import Copy


def backup(
    folder: Folder, destination: Annotated[Path, Argument(metavar="BACKUP", help="A new folder, or an earlier backup.")]
) -> None:
    """Copy a league, which may be running. Exits with 1 if some replay was missing."""
    from arena import admin

    _report(admin.backup(folder, destination), destination)


def restore(
    backup: Annotated[Path, Argument(help="A folder that `arena backup` wrote.")],
    destination: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
) -> None:
    """Make a league's folder from a backup. Go on with: arena run LEAGUE.toml --out DIR"""
    from arena import admin

    _report(admin.restore(backup, destination), destination)


def _report(copy: "Copy", destination: Path) -> None:
    from arena.report.view import counted

    print(f"{destination} has {counted(copy.matches, 'match', 'matches')} and {counted(copy.replays, 'replay')}.")
    if copy.missing:
        print(f"Replays were missing, the first of match {copy.missing[0]}: {len(copy.missing)}", file=sys.stderr)
        raise Exit(1)
