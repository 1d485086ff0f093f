"""arena void, disqualify, reinstate, pause, resume, journal and matches"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.entrants import Name, show_invitation
from arena.cli.league import Folder
from arena.cli.numbers import parse_numbers
from arena.cli.output import AsCsv, AsJson, show_log, show_rows

Reason = Annotated[str, Option(help="Why. It goes into the journal.")]


def void(
    folder: Folder, numbers: Annotated[list[str], Argument(metavar="MATCH...", help="As in 12 15-20.")], reason: Reason
) -> None:
    """Strike matches out of the standings. A stage that is still open plays again what it then lacks."""
    from arena import admin
    from arena.league.folder import folder_of, is_running
    from arena.report.view import counted

    print(f"Voided {counted(len(admin.void(folder, parse_numbers(numbers), reason)), 'match', 'matches')}.")
    if not is_running(folder_of(folder)):
        print("The league is not running. Until `arena run` has played what it now lacks, its ranks are not final.")


def disqualify(folder: Folder, name: Name, reason: Reason) -> None:
    """Remove a team, and strike all its matches out of the standings."""
    from arena import admin

    admin.disqualify(folder, name, reason)
    print(f"Disqualified {name}. `arena reinstate` undoes that.")


def reinstate(folder: Folder, name: Name, reason: Reason) -> None:
    """Let a team that was removed or disqualified back in, with its results."""
    from arena import admin

    invitation = admin.reinstate(folder, name, reason)
    print(f"Reinstated {name}.")
    if invitation:
        show_invitation(invitation)


def pause(folder: Folder, reason: Reason) -> None:
    """Start no more matches until `arena resume`. Competitors stay connected, and are told why."""
    from arena import admin

    show_log()
    admin.pause(folder, reason)
    print("Paused. Matches in play will finish.")


def resume(folder: Folder, reason: Reason = "") -> None:
    """End a pause."""
    from arena import admin

    admin.resume(folder, reason)
    print("Resumed.")


def journal(folder: Folder, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """What was done to a league, and why."""
    from arena import admin

    show_rows([note._asdict() for note in admin.journal(folder)], as_json=as_json, as_csv=as_csv)


def matches(
    folder: Folder,
    entrant: Annotated[str | None, Option(metavar="NAME", help="Only this team's.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List a league's finished matches."""
    from arena import admin

    records = admin.matches(folder, entrant)
    show_rows([each.flat() if as_json or as_csv else each.brief() for each in records], as_json=as_json, as_csv=as_csv)
