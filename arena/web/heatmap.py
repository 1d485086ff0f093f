"""The win-rate matrix in blocks that a page can show, and a picture of the whole."""

import io
from math import ceil
from typing import NamedTuple

import numpy as np
from PIL import Image

from arena.scenarios.canvas import FAINT, SEAT_COLOURS
from arena.web.snapshot import Snapshot

_BLOCK = 25  # entrants along a side, at most
_MAX_PIXELS = 500  # along a side of the picture


class Cell(NamedTuple):
    opponent: int  # an id
    win_rate: float
    games: int


def cells(snapshot: Snapshot, entrant: int, opponents: list[int]) -> list[Cell]:
    table, where = snapshot.standings, (snapshot.places[entrant], [snapshot.places[each] for each in opponents])
    assert table.games is not None
    return list(map(Cell, opponents, table.win_rates[where].tolist(), table.games[where].tolist()))


def blocks(snapshot: Snapshot) -> list[list[int]]:
    """The ids in play, in runs of about one length."""
    return [each.tolist() for each in np.array_split(snapshot.in_play, ceil(len(snapshot.in_play) / _BLOCK) or 1)]


def overview(snapshot: Snapshot) -> bytes:
    """A PNG with a pixel for each pair, clear where they have not met, and so fit for either theme."""
    places = [snapshot.places[each] for each in snapshot.in_play[:: len(snapshot.in_play) // _MAX_PIXELS + 1]]
    rates = snapshot.standings.win_rates[np.ix_(places, places)] if places else np.full((1, 1), np.nan)
    colours = [(*SEAT_COLOURS[1], 255), (*FAINT, 70), (*SEAT_COLOURS[0], 255)]
    channels = [np.nan_to_num(np.interp(rates, (0, 0.5, 1), each)) for each in zip(*colours, strict=True)]
    Image.fromarray(np.dstack(channels).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
