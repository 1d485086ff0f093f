"""arena connect"""

import os
from typing import Annotated

from typer import Argument, Option

from arena.cli.output import show_log
from arena.errors import ArenaError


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
    plaintext: Annotated[bool, Option("--plaintext", help="Connect beyond loopback, with no encryption.")] = False,
    quiet: Annotated[bool, Option("--quiet", help="Report only what goes wrong.")] = False,
) -> None:
    """Play in a league until it ends, with the token in ARENA_TOKEN."""
    from arena import client
    from arena.policies import AgentReference

    show_log(quiet=quiet)
    *addresses, name = arguments
    address = addresses[0] if addresses else os.environ.get("ARENA_ADDRESS")
    if not address or len(addresses) > 1:
        raise ArenaError("Give the league's address and one agent: arena connect 127.0.0.1:50051 team.py:policy")
    agent = AgentReference(name).load()
    client.connect(address, agent.agent, version=agent.version if version is None else version, plaintext=plaintext)
