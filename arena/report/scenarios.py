"""What there is to know of a sport, taken from its own declarations."""

import inspect
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.table import Column, Table
from rich.text import Text

from arena.errors import ArenaError
from arena.report.style import plain_table
from arena.scenarios import Scenario, find_scenario, scenario_names


def summaries() -> dict[str, Any]:
    """A line about each installed sport, or about why it does not load."""
    lines = {}
    for name in scenario_names():
        try:
            lines[name] = _summary(find_scenario(name))
        except ArenaError as error:
            lines[name] = str(error)
    return lines


def describe(scenario: Scenario) -> dict[str, Any]:
    """Plain values, ready for JSON. Fields, metrics and house agents are those of the scenario's present settings."""
    spec, schema = scenario.spec, scenario.model_json_schema()["properties"]
    return {
        "name": scenario.name,
        "summary": _summary(type(scenario)),
        "rules_version": scenario.rules_version,
        "games": scenario.match_games,
        "tick_seconds": spec.tick_seconds,
        "drones": spec.drones,
        "controls": spec.controls,
        "state_size": spec.state_size,
        "settings": {
            key: {"value": value, "values": _values(schema[key]), "description": schema[key].get("description", "")}
            for key, value in scenario.model_dump().items()
        },
        "fields": [vars(field) for field in spec.fields],
        "images": [vars(image) for image in spec.images],
        "house": {name: _summary(agent) for name, agent in scenario.house().items()},
        "endings": dict(scenario.rulings),
        "metrics": dict(scenario.metrics),
        "reward_terms": dict(scenario.reward_terms),
    }


def _summary(thing: object) -> str:
    """The first line of its docstring."""
    return inspect.cleandoc(thing.__doc__ or "").partition("\n")[0]


def render(facts: Mapping[str, Any]) -> Iterator[Table]:
    """What `describe` gives, as tables."""
    settings = [
        (key, _brief(each["value"]), each["values"], each["description"]) for key, each in facts["settings"].items()
    ]
    observed = [
        (each["name"], str(list(each["shape"]) or ""), each["unit"], each["description"])
        for each in facts["fields"] + facts["images"]
    ]
    play = (
        ("Match", f"{facts['games']} games, under version {facts['rules_version']} of the rules"),
        ("Tick", f"{facts['tick_seconds']:g} s"),
        ("Action", f"[{facts['drones']}, {len(facts['controls'])}]: {', '.join(facts['controls'])} for each drone"),
        ("State", f"{facts['state_size']} numbers"),
    )
    yield listing((facts["name"], facts["summary"]), play)
    yield listing(("Setting", "Value", "Values", "Meaning"), settings)
    yield listing(("Observation", "Shape", "Unit", "Meaning"), observed)
    yield listing(("House agent", "Style"), ((f"house:{name}", style) for name, style in facts["house"].items()))


def listing(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = plain_table("", *(Column(Text(heading), overflow="fold") for heading in headings))
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _values(schema: Mapping[str, Any]) -> str:
    """What a setting accepts, where that is a few choices or a range."""
    schema = schema["anyOf"][0] if "anyOf" in schema else schema
    if schema.get("type") == "boolean":
        return "true, false"
    if "enum" in schema:
        return ", ".join(map(str, schema["enum"]))
    low, high = schema.get("minimum", schema.get("exclusiveMinimum")), schema.get("maximum")
    return "" if low is None or high is None else f"{low:g} to {high:g}"


def _brief(value: object) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:39]}…"
