"""arena scenarios"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arena.cli.output import show
from arena.cli.settings import SetOption, parse_settings
from arena.errors import ArenaError


def scenarios(
    name: Annotated[str | None, Argument(help="A sport, or a league's .toml file. [default: list them all]")] = None,
    settings: SetOption = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the endings, metrics and rewards too.")] = False,
) -> None:
    """List the sports, or print one's settings, observation fields and house agents."""
    from arena.report.scenarios import describe, listing, render, summaries
    from arena.scenarios import load_setup

    if name is None and settings:
        raise ArenaError("Name the sport that --set is for, as in: arena scenarios NAME --set KEY=VALUE")
    setup = None if name is None else load_setup(name, parse_settings(settings), folder=Path.cwd())
    facts: dict[str, Any] = describe(setup.scenario) | {"games": setup.games} if setup else summaries()
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        show(*([listing(("Scenario", ""), facts.items())] if name is None else render(facts)))
