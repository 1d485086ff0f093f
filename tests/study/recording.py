from collections import defaultdict

import numpy as np

from arena.replay.container import SIGNATURE, pack, read_records

SPORTS = {
    "volleyball": ("volleyball", {}),
    "racing": ("racing", {"track": "straight_3", "time_limit": 1, "contact": True}),
    "camera": ("racing", {"track": "straight_3", "time_limit": 1, "camera": True, "image_width": 32}),
    "formation": ("formation", {}),
}


class Spy:
    """Flies wildly, by what it sees and so alike in any batch, and keeps each game's observations."""

    def __init__(self):
        self.seen = defaultdict(list)

    def __call__(self, obs):
        for row, game in enumerate(obs.games.tolist()):
            self.seen[game].append((obs.state[row].copy(), [image[row].copy() for image in obs.images.values()]))
        return wild(obs)


def wild(obs):
    size = np.prod(obs.spec.action_shape)
    return (obs.state[:, :size] * 997 % 2.4 - 1.2).reshape(len(obs), *obs.spec.action_shape)


def rewritten(source, target, change):
    """A copy of a replay, whose list of records `change` has edited."""
    records = list(read_records(source))
    change(records)
    target.write_bytes(SIGNATURE + b"".join(map(pack, records)))
    return target


def older_rules(records):
    records[0].header.scenario.rules_version = 0
