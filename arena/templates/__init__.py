"""The starter policy that `arena init agent` writes."""

from importlib.resources import files
from string import Template

from arena.scenarios import BUILT_IN, Scenario
from arena.spec import Field


def agent_template(scenario: Scenario) -> str:
    """A Python file with a function `policy`. A sport from another package gets an idle one, made from its spec."""
    if scenario.name in BUILT_IN:
        return (files("arena.scenarios") / "starters" / f"{scenario.name}.py").read_text("utf-8")
    spec = scenario.spec
    return Template((files(__name__) / "generic.py.txt").read_text("utf-8")).substitute(
        sport=scenario.name,
        fields="\n".join(map(_comment, spec.fields + spec.images)),
        drones=spec.drones,
        size=len(spec.controls),
        controls=", ".join(spec.controls),
    )


def _comment(field: Field) -> str:
    shape, unit = ", ".join(["games", *map(str, field.shape)]), f", in {field.unit}" if field.unit else ""
    return f'    # obs["{field.name}"]: [{shape}]{unit}. {" ".join(field.description.split())}'
