"""arena init"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli.output import show_log
from arena.errors import ArenaError

app = Typer(help="Write a file to start from.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def agent(
    scenario: Annotated[str | None, Argument(help="The sport, or a league's .toml file.")] = None,
    out: Annotated[Path, Option(metavar="FILE", help="It must not exist yet.")] = Path("team.py"),
) -> None:
    """Write a starter policy that plays as it is."""
    from arena.scenarios import DEFAULT, load_scenario
    from arena.templates import agent_template

    show_log()
    name = scenario or DEFAULT
    text = agent_template(load_scenario(name, folder=Path.cwd()))
    if out.suffix != ".py":
        raise ArenaError(f"A policy's file ends in .py, and {out} does not.")
    _write_new(out, text)
    policy = f"{out}:policy"
    _suggest(
        out,
        ["arena", "check", name, policy],
        ["arena", "match", name, policy, "house:rookie"],
        ["arena", "scenarios", name],
    )


@app.command()
def league(
    scenario: Annotated[str | None, Argument(help="The sport.")] = None,
    out: Annotated[Path, Option(metavar="FILE", help="It must not exist yet.")] = Path("league.toml"),
) -> None:
    """Write a commented league file."""
    from arena.league.folder import default_folder
    from arena.league.template import league_template
    from arena.scenarios import DEFAULT, find_scenario

    show_log()
    _write_new(out, league_template(find_scenario(scenario or DEFAULT).name))
    _suggest(out, ["arena", "run", str(out)], ["arena", "entrants", "import", str(default_folder(out)), "roster.csv"])


def _write_new(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise ArenaError(f"{error.filename} exists already. Choose another name with --out.") from None
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None


def _suggest(path: Path, *commands: list[str]) -> None:
    print(f"Wrote {path}. Next:", *map(shlex.join, commands), sep="\n  ")
