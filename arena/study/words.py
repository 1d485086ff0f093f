"""How a recorded game is put into words. A replay's names can be a stranger's text."""

from arena.outcome import FORFEITS
from arena.replay.reader import RecordedGame, Replay

_MAX_NAME = 200  # characters
_JOINERS = "\u200c\u200d"  # invisible, but part of some scripts and emoji


def printable(text: str) -> str:
    return "".join(each if each.isprintable() or each in _JOINERS else " " for each in text[:_MAX_NAME])


def seat_name(replay: Replay, seat: int) -> str:
    return printable(replay.entrants[seat].name)


def ending_of(game: RecordedGame) -> str:
    ending = printable(game.ending).replace("_", " ")
    return f"forfeit, {ending}" if game.ending in FORFEITS else ending


def without_winner(game: RecordedGame) -> str:
    return "Both lose" if game.ending in FORFEITS else "A draw"
