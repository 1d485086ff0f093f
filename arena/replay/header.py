"""A replay's header, refused if it describes more than any match has. No sport's code is needed."""

import json
from math import prod
from pathlib import Path
from typing import Any

from arena.replay.container import ReplayError, read_records
from arena.replay.limits import MIB
from arena.v1.replay_pb2 import ReplayHeader

MAX_GAMES = 1_000_000
_MAX_HEADER_BYTES = 4 * MIB
_MAX_NAMES = 1024  # metrics, endings, kinds of event or controls
_MAX_FIELDS = 32  # of poses, or of scenery
_MAX_VALUES = 2**16  # in one game's pose, scenery or action
_MAX_AXES = 8
_STEPS = 1e-30, 1e30  # within float32, even times an int16
_MAX_DEPTH, _MAX_LENGTH = 16, 1024  # of the settings, and of each table, list and text in them


def read_header(path: Path) -> ReplayHeader:
    for record in read_records(path):
        if record.WhichOneof("payload") != "header" or len(record.header.entrants) != 2:
            raise ReplayError(path, "the file does not begin with a valid header")
        if excess := _excess(record.header):
            raise ReplayError(path, f"its header is beyond a limit: {excess}")
        return record.header
    raise ReplayError(path, "the file is cut short before its header")


def read_settings(path: Path, header: ReplayHeader) -> dict[str, Any]:
    try:
        settings = json.loads(header.scenario.settings_json)
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise ReplayError(path, "its settings are not a JSON object")
    if not _is_modest(settings, _MAX_DEPTH):
        limit = f"{_MAX_DEPTH} levels, and {_MAX_LENGTH:,} items in a table, a list or a text"
        raise ReplayError(path, f"its settings are beyond the limit of {limit}")
    return settings


def _excess(header: ReplayHeader) -> str | None:
    spec = header.scenario.spec
    if header.ByteSize() > _MAX_HEADER_BYTES or len(header.scenario.name) > _MAX_LENGTH:
        return f"it may take {_MAX_HEADER_BYTES // MIB} MiB, and its sport's name {_MAX_LENGTH:,} characters"
    if not 1 <= header.games <= MAX_GAMES:
        return f"a match has 1 to {MAX_GAMES:,} games, not {header.games:,}"
    if max(map(len, (header.metrics, header.endings, header.event_kinds, spec.controls))) > _MAX_NAMES:
        return f"a sport has at most {_MAX_NAMES:,} metrics, endings, kinds of event and controls"
    if not 1 <= spec.drones * len(spec.controls) <= _MAX_VALUES:
        return f"an action has 1 to {_MAX_VALUES:,} values"
    for shapes in ([each.shape for each in header.poses], [each.shape for each in header.scenery]):
        if len(shapes) > _MAX_FIELDS or any(len(shape) > _MAX_AXES for shape in shapes):
            return f"poses and scenery each have at most {_MAX_FIELDS} fields, of {_MAX_AXES} axes"
        if sum(prod(max(1, length) for length in shape) for shape in shapes) > _MAX_VALUES:
            return f"poses and scenery each have at most {_MAX_VALUES:,} values"
    if not all(_STEPS[0] <= each.step <= _STEPS[1] for each in header.poses):
        return f"a pose's step is from {_STEPS[0]:g} to {_STEPS[1]:g}"
    return None


def _is_modest(value: object, depth: int) -> bool:
    """Each mistake in a sport's settings is explained, which for a million of them would take minutes."""
    if not isinstance(value, dict | list):
        return not isinstance(value, str) or len(value) <= _MAX_LENGTH
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return depth > 0 and len(value) <= _MAX_LENGTH and all(_is_modest(each, depth - 1) for each in items)
