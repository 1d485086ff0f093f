"""Options that several commands share, and the reading of --set KEY=VALUE."""

import tomllib
from typing import Annotated, Any, TypeAlias

from typer import Argument, Option

from arena.errors import ArenaError

Sport: TypeAlias = Annotated[str, Argument(help="The sport, or a league's .toml file for its sport and settings.")]
SetOption: TypeAlias = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the sport.")]
Device: TypeAlias = Annotated[str | None, Option(metavar="cuda|mps|...", help="For torch agents. [default: cpu]")]
Ray: TypeAlias = Annotated[str | None, Option(metavar="ADDRESS|local", help="Play the matches on this Ray cluster.")]


def parse_settings(options: list[str] | None) -> dict[str, Any]:
    """A value is read as in a league file, except that text needs no quotes, even in a list."""
    settings = {}
    for text in options or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise ArenaError(f"--set takes KEY=VALUE, not '{text}'.")
        settings[key.strip()] = _value(value.strip())
    return settings


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        is_list = text.startswith("[") and text.endswith("]")  # whose quotes the shell has taken
        return [_value(each.strip()) for each in text[1:-1].split(",")] if is_list else text
