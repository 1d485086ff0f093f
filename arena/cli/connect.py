"""arena connect"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.output import show_log
from arena.cli.settings import Device
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.player import Agent

Pin = Annotated[
    str | None, Option(metavar="sha256:HEX", help="Trust just the league's own certificate. [default: ARENA_PIN]")
]
Authority = Annotated[
    Path | None, Option("--certificate", metavar="FILE", help="Trust this PEM file's authority, not the usual ones.")
]
Plaintext = Annotated[bool, Option("--plaintext", help="Connect with no encryption, even beyond loopback.")]


def league_address(given: Sequence[str], example: str) -> str:
    address = given[0] if given else os.environ.get("ARENA_ADDRESS")
    if not address or len(given) > 1:
        raise ArenaError(f"Give the league's address, or set ARENA_ADDRESS. For example: arena {example}")
    return address


def connect(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="[HOST:PORT] AGENT",
            help="The league, by default ARENA_ADDRESS, and an agent, named as in `arena match`.",
        ),
    ],
    version: Annotated[
        str | None, Option(help="Results are kept by version. [default: a hash of the agent's files]")
    ] = None,
    matches: Annotated[int, Option(min=1, help="How many to play at once.")] = 1,
    practice: Annotated[
        str | None, Option(metavar="house:NAME", help="Play one unrated match against this house agent, and exit.")
    ] = None,
    pin: Pin = None,
    certificate: Authority = None,
    plaintext: Plaintext = False,
    allow_slow_link: Annotated[
        bool, Option("--allow-slow-link", help="Join even if the link is too slow for the league's clock.")
    ] = False,
    device: Device = None,
    quiet: Annotated[bool, Option("--quiet", help="Report only what goes wrong.")] = False,
) -> None:
    """Play in a league until it ends, with the token in ARENA_TOKEN.

    The first Ctrl-C finishes the matches under way and leaves without a forfeit. The second stops at once.
    """
    from arena import client
    from arena.policies import AgentReference
    from arena.policies.models.runtimes import SUFFIXES

    show_log(quiet=quiet, timed=True)
    *addresses, name = arguments
    address = league_address(addresses, "connect 127.0.0.1:50051 team.py:policy")
    credentials = client.Credentials(pin=pin, certificate=certificate, plaintext=plaintext)
    loaded = AgentReference(name, device=device).load()
    rehearse = name.startswith("house:") or name.endswith(SUFFIXES)  # a team's own class may count on one build a match
    if practice:
        report = client.practice(address, loaded.agent, practice, rehearse=rehearse, **credentials)
        print(f"Practice {report}")
        return
    client.connect(
        address,
        _for_threads(loaded.agent) if matches > 1 else loaded.agent,
        version=loaded.version if version is None else version,
        matches=matches,
        allow_slow_link=allow_slow_link,
        rehearse=rehearse,
        **credentials,
    )


def _for_threads(agent: "Agent") -> "Agent":
    """An agent's modules are put in place and taken away around each call, which would upset an import on another
    match's thread. This process has no other agent to keep them from, so here they stay in place.
    """
    from arena.policies.folder import Folders

    match getattr(agent, "args", ()):
        case (Folders() as folders, enclosed):
            folders.__enter__()
            agent = enclosed
    return agent
