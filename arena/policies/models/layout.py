"""What a model's numbers stand for. It is kept in the file, since other settings may have the same sizes."""

import json
from itertools import zip_longest

from arena.errors import ArenaError
from arena.policies.models.inputs import OTHER_SPORT
from arena.policies.models.session import explained
from arena.spec import Spec

LAYOUT_KEY = "drone_arena_layout"  # among an ONNX model's metadata, or a .pt2's extra files


def write_layout(spec: Spec, reads_state: bool) -> str:
    """A model that takes only named fields and images plays wherever those exist."""
    return json.dumps({part: names for part, names in _parts(spec).items() if reads_state or part != "field"})


def check_layout(layout: str, spec: Spec) -> None:
    """A file from another exporter has an empty one, which passes."""
    with explained(f"its metadata '{LAYOUT_KEY}' is damaged. Export it again."):
        saved = json.loads(layout or "{}")
        for part, names in _parts(spec).items():
            for place, (then, now) in enumerate(zip_longest(saved.get(part, names), names, fillvalue="absent"), 1):
                if then != now:
                    raise ArenaError(
                        f"it was made for other settings: {part} {place} was {then}, but here it is {now}."
                        f" {OTHER_SPORT}"
                    )


def _parts(spec: Spec) -> dict[str, list[str]]:
    return {"field": [f"{each.name}{list(each.shape) or ''}" for each in spec.fields], "control": list(spec.controls)}
