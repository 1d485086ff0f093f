"""The strips above and below a game's picture: who plays, the time, the latest event, and at the end the ruling."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from arena.outcome import FORFEITS, RULING
from arena.replay.reader import RecordedGame, Replay
from arena.scenarios.canvas import FLOOR, INK, PAPER, SEAT_COLOURS, Colour
from arena.study.gif import Pixels
from arena.study.lettering import fitted, font
from arena.study.words import ending_of, printable, seat_name, without_winner

_TOP, _BOTTOM, _MARGIN, _LINE = 56, 48, 14, 22  # pixels
_CLOCK_WIDTH = 150
_MUTED = (104, 112, 124)


class Scoreboard:
    def __init__(self, replay: Replay, number: int, seats: Sequence[int], speed: float, width: int) -> None:
        self._replay, self._seats, self._width = replay, seats, width
        self._top = Image.new("RGB", (width, _TOP), FLOOR)
        pen = ImageDraw.Draw(self._top)
        for place, seat in enumerate(seats):
            middle, colour = _TOP / 2 + _LINE * (place - (len(seats) - 1) / 2), SEAT_COLOURS[seat]
            pen.rounded_rectangle((_MARGIN, middle - 6, _MARGIN + 12, middle + 6), 3, colour)
            name, face = fitted(seat_name(replay, seat), 16, width - _CLOCK_WIDTH - 2 * _MARGIN - 20, bold=True)
            pen.text((_MARGIN + 20, middle), name, colour, face, anchor="lm")
        caption = f"{printable(replay.scenario)}, game {number}" + (f", {speed:g}×" if speed != 1 else "")
        caption, face = fitted(caption, 11, _CLOCK_WIDTH)
        pen.text((width - _MARGIN, _TOP - 14), caption, _MUTED, face, anchor="rm")

    def frame(self, picture: Pixels, seconds: float, bottom: Pixels) -> Pixels:
        top = self._top.copy()
        ImageDraw.Draw(top).text((self._width - _MARGIN, 20), f"{seconds:.1f} s", INK, font(19, bold=True), anchor="rm")
        return np.concatenate([np.asarray(top), picture, bottom])

    def news(self, event: np.void | None) -> Pixels:
        if event is None:
            return self._strip(PAPER, PAPER, "", "")
        what, seat = f"{self._kind(event)} at {event['time']:.2f} s", int(event["seat"])
        if seat not in self._seats:
            return self._strip(PAPER, INK, what, "")
        return self._strip(PAPER, SEAT_COLOURS[seat], what, seat_name(self._replay, seat))

    def ruling(self, game: RecordedGame, meaning: str) -> Pixels:
        if len(self._seats) == 1:  # nobody was beaten, so what matters is how the seat's own run ended
            own = game.events[(game.events["kind"] != RULING) & (game.events["seat"] == 0)]
            how = self._kind(own[-1]) if len(own) and game.ending not in FORFEITS else ending_of(game).capitalize()
            return self._strip(INK, PAPER, how, "Played alone")
        why = ending_of(game).capitalize() + (f". {meaning}" if meaning else "")
        if game.winner is None:
            return self._strip(INK, PAPER, without_winner(game), why)
        return self._strip(SEAT_COLOURS[game.winner], PAPER, f"Won by {seat_name(self._replay, game.winner)}", why)

    def _kind(self, event: np.void) -> str:
        return printable(self._replay.event_kinds[event["kind"]]).replace("_", " ").capitalize()

    def _strip(self, ground: Colour, colour: Colour, headline: str, detail: str) -> Pixels:
        strip = Image.new("RGB", (self._width, _BOTTOM), ground)
        for text, size, middle, bold in ((headline, 15, 15, True), (detail, 12, 35, False)):
            shown, face = fitted(text, size, self._width - 2 * _MARGIN, bold=bold)
            ImageDraw.Draw(strip).text((self._width / 2, middle), shown, colour, face, anchor="mm")
        return np.asarray(strip)
