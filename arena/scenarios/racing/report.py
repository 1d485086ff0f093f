"""A recorded match, track by track and gate by gate."""

from collections import defaultdict
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.scenarios.racing.scenario import Racing
from arena.scenarios.racing.terms import METRICS, Event


def track_report(replay: Any, seat: int = 0) -> dict[str, dict[str, Any]]:
    """One seat's figures on each track of a replay, as `arena.read_replay` gives it.

    A track has `runs`, the mean of each metric, and `splits`: for each gate that was reached, how many runs passed it,
    their mean `time`, `speed` and `yaw` (in degrees), and the `top_speed`.
    """
    if replay.scenario != Racing.name:
        raise ArenaError(f"{replay.path} is a replay of {replay.scenario}, not of racing.")
    tracks, tick_seconds = Racing.parse(replay.settings).tracks, replay.spec.tick_seconds
    metrics: defaultdict[str, list[list[float]]] = defaultdict(list)
    passes: defaultdict[str, defaultdict[int, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    for game in replay:
        track = tracks[int(game.scenery["track"])].name
        metrics[track].append([game.metrics[seat][name] for name in METRICS])
        for event in game.events[(game.events["kind"] == Event.GATE) & (game.events["seat"] == seat)]:
            w, x, y, z = game.poses["attitude"][round(event["time"] / tick_seconds), seat]
            nose = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z)
            passes[track][int(event["detail"])].append((event["time"], event["speed"], *nose))
    return {
        track.name: {
            "runs": len(metrics[track.name]),
            **dict(zip(METRICS, np.ma.masked_invalid(metrics[track.name]).mean(axis=0).tolist(), strict=True)),
            "splits": [_split(gate, np.array(rows, float)) for gate, rows in sorted(passes[track.name].items())],
        }
        for track in tracks
        if track.name in metrics
    }


def _split(gate: int, rows: Any) -> dict[str, float]:
    time, speed, cos, sin = rows.mean(axis=0).tolist()
    top_speed, yaw = float(rows[:, 1].max()), float(np.degrees(np.arctan2(sin, cos)))
    return {"gate": gate, "runs": len(rows), "time": time, "speed": speed, "top_speed": top_speed, "yaw": yaw}
