"""Formats. Each maps what has been played, and who is online, to the next pairing."""

from collections.abc import Mapping
from typing import Any

from arena.errors import ArenaError, suggest
from arena.league.formats.fixed import Gauntlet, RoundRobin
from arena.league.formats.ladder import Ladder
from arena.league.formats.nash import Nash
from arena.league.formats.situation import Attendance, Demand, Pair, Situation
from arena.league.formats.stage import Choice, Stage
from arena.league.formats.tournament import DoubleKnockout, Knockout, Swiss, Tournament

__all__ = [
    "FORMATS",
    "Attendance",
    "Choice",
    "Demand",
    "Gauntlet",
    "Ladder",
    "Nash",
    "Pair",
    "RoundRobin",
    "Situation",
    "Stage",
    "Tournament",
    "parse_stage",
]

FORMATS: dict[str, type[Stage]] = {
    "nash": Ladder,
    "round_robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
    "double_knockout": DoubleKnockout,
}


def parse_stage(table: Mapping[str, Any], where: str = "") -> Stage:
    if "format" not in table:
        raise ArenaError(f"{where}: the key 'format' is missing. {suggest('', FORMATS)}")
    name = str(table["format"])
    if name not in FORMATS:
        raise ArenaError(f"{where}: there is no format '{name}'. {suggest(name, FORMATS)}")
    return FORMATS[name].parse(table, f"{where} ({name})")
