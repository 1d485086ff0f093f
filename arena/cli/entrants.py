"""arena entrants"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from arena.cli.league import Folder
from arena.cli.output import AsCsv, AsJson, show_log, show_rows
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.admin.entrants import Invitation

app = Typer(help="Enter teams and manage their tokens, running or not.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, Argument(help="The team's name.")]
Address = Annotated[
    str | None, Option(metavar="HOST:PORT", help="What competitors dial. [default: as the league last ran]")
]
Remark = Annotated[str, Option("--reason", help="For the journal, and told to the team.")]


@app.command()
def add(folder: Folder, name: Name, address: Address = None, as_json: AsJson = False) -> None:
    """Enter a remote competitor, and print its token and its connect command."""
    from arena import admin

    show_log()
    show_invitation(admin.add_entrant(folder, name, address=address), as_json=as_json)


@app.command("import")
def import_(
    folder: Folder,
    roster: Annotated[Path | None, Argument(metavar="[ROSTER.csv]", help="A row for each team.")] = None,
    models: Annotated[Path | None, Option(metavar="DIR", help="A folder with TEAM.onnx for each team.")] = None,
    column: Annotated[str | None, Option(help="The heading over the teams' names. [default: team, or name]")] = None,
    address: Address = None,
) -> None:
    """Enter a roster's teams and write their invitations, or enter model files. Exits with 1 if some model is bad."""
    from arena import admin
    from arena.report.view import counted

    show_log()
    if not (roster or models):
        raise ArenaError("Give a roster's CSV file, or --models and a folder of ONNX files.")
    if roster:
        invitations, file, known = admin.import_roster(folder, roster, column=column, address=address)
        others = f" {counted(len(known), 'other was', 'others were')} there already." if known else ""
        print(f"Entered {counted(len(invitations), 'team')}.{others}")
        if file and not models:
            print(f"Their tokens and connect commands are in {file}. Delete its folder once they are handed out.")
            _warn_of_loopback(invitations[0])
    if models:
        rows = admin.import_models(folder, models)
        show_rows([row._asdict() for row in rows])
        if any(row.problem for row in rows):
            raise Exit(1)


@app.command("list")
def list_(folder: Folder, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Each team, its version, and whether it is online."""
    from arena import admin

    show_rows([row._asdict() for row in admin.list_entrants(folder)], as_json=as_json, as_csv=as_csv)


@app.command()
def rotate(folder: Folder, name: Name, address: Address = None, reason: Remark = "", as_json: AsJson = False) -> None:
    """Give a team a new token, and cut off whoever is using the old one."""
    from arena import admin

    show_invitation(admin.rotate_token(folder, name, address=address, reason=reason), as_json=as_json)


@app.command()
def remove(folder: Folder, name: Name, reason: Remark = "") -> None:
    """Take a team out of the league, and cut it off. Its results still count."""
    from arena import admin

    admin.remove_entrant(folder, name, reason=reason)
    print(f"Removed {name}. `arena reinstate` undoes that.")


def show_invitation(invitation: "Invitation", *, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(invitation._asdict(), indent=2))
    else:
        print(f"Token for {invitation.entrant}: {invitation.token}\n{invitation.command}")
    _warn_of_loopback(invitation)


def _warn_of_loopback(invitation: "Invitation") -> None:
    from arena.wire.channels import is_loopback

    if is_loopback(invitation.address):
        print(f"{invitation.address} is reached from this machine only. See --address.", file=sys.stderr)
