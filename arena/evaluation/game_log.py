"""A sheet with a game on each line, under the headings that people give such logs."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.evaluation.cells import distinct, heading_key, listed, names, note, numbers, plain_number, refuse
from arena.outcome import Entrant
from arena.report.results import MATCH, MatchLog
from arena.report.view import counted
from arena.tables import Sheet, quoted

LOG_HEADINGS = "A game log has headings such as a,b,score_a or model_a,model_b,winner or white,black,result."

_SIDES = (("white", "black"), ("home", "away"))  # seats that are also the game's first and second side
_SEATS = (("a", "b"), ("1", "2"), ("0", "1"), *_SIDES, ("left", "right"), ("first", "second"), ("winner", "loser"))
_PLAYER = "(?:model|player|team|agent|entrant|policy|bot|engine|side|name|p)?"
_SCORE = "(?:score|points|goals|result|winner)"
_VERDICTS = ("winner", "result", "outcome")
_DRAW = re.compile(r"draw|drawn|tie|tied|(?:tie)?bothbad")
_SCORELINE = re.compile(r"(.+?) ?[-–:] ?(.+)")
_OWN_RESULTS = {"win": 1.0, "won": 1.0, "w": 1.0, "d": 0.5, "loss": 0.0, "lost": 0.0, "lose": 0.0, "l": 0.0}
_UNFINISHED = "*"  # as in PGN

log = logging.getLogger(__name__)


class Layout(NamedTuple):
    seats: tuple[str, str]  # as in _SEATS
    players: list[int]  # the two columns of names
    scores: list[int]  # none, the first seat's, or both seats'
    verdicts: list[int]


def log_layout(sheet: Sheet) -> Layout | None:
    """None unless the headings give two players and a result."""
    keys = [heading_key(heading) for heading in sheet.headings]

    def find(*patterns: str) -> list[int]:
        """The column of each, as far as the first that is absent."""
        found: list[int] = []
        for pattern in patterns:
            columns = [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]
            if len(columns) > 1:
                raise sheet.error(0, columns[1], f"{{}} means the same as {sheet.place(0, columns[0])}. Remove one.")
            if not columns:
                break
            found += columns
        return found

    for seats in _SEATS:
        players = [f"{_PLAYER}{seat}{_PLAYER}(?:id)?" for seat in seats]
        if not all(any(re.fullmatch(player, key) for key in keys) for player in players):
            continue
        if seats[0] == "winner":
            return Layout(seats, find(*players), [], [])
        scores = find(*(f"{_SCORE}{_PLAYER}{seat}|{_PLAYER}{seat}{_SCORE}" for seat in seats))
        verdicts = [column for column, key in enumerate(keys) if key in _VERDICTS]
        if scores or verdicts or (scores := find("score")):
            return Layout(seats, find(*players), scores, verdicts)
    return None


def read_log(sheet: Sheet, title: str) -> MatchLog:
    """Each line is a match of one game. Self-play and unfinished games are left out, with a warning."""
    layout = log_layout(sheet)
    if layout is None:
        raise ArenaError(f"{sheet.source} has the headings {listed(sheet.headings)}. {LOG_HEADINGS}")
    entrants, pairs = names(sheet, range(1, len(sheet.cells)), layout.players)
    _note_spellings(entrants, set(sheet.cells[1:, layout.players].ravel()))
    unfinished = (sheet.cells[1:, layout.verdicts] == _UNFINISHED).any(axis=1)
    scores = _scores(sheet, layout, entrants, pairs, unfinished)

    self_play = pairs[:, 0] == pairs[:, 1]
    note(sheet, self_play, layout.players[1:], "Left out as self-play")
    note(sheet, unfinished, layout.verdicts[:1], "Left out as unfinished")
    kept = ~(self_play | unfinished)
    if not kept.any():
        raise ArenaError(f"{sheet.source} has no finished game between two entrants.")
    used = [*layout.players, *layout.scores, *layout.verdicts]
    unused = [heading for column, heading in enumerate(sheet.headings) if heading and column not in used]
    log.info(
        "Read %s as a log of %s among %d entrants, one a line, from the columns %s%s.",
        *(
            sheet.source,
            counted(int(kept.sum()), "game"),
            len(entrants),
            listed([sheet.headings[column] for column in used]),
        ),
        f", and not from {listed(unused)}" if unused else "",
    )
    matches = _matches(pairs[kept], scores[kept], sided=layout.seats in _SIDES)
    return MatchLog(title, tuple(Entrant(name, "") for name in entrants), np.zeros(len(entrants), bool), matches)


def _note_spellings(entrants: Sequence[str], spellings: set[str]) -> None:
    """A log has no list of entrants, so a slip of the keyboard would otherwise pass unseen."""
    if merged := sorted(spellings - set(entrants)):
        log.warning("Taken as other spellings of a name, in another case: %s.", listed(merged))
    keys = Counter(map(heading_key, entrants))
    if alike := sorted((name for name in entrants if keys[heading_key(name)] > 1), key=heading_key):
        log.warning("Taken as different entrants, though their letters and digits are the same: %s.", listed(alike))


def _matches(pairs: NDArray[np.intp], scores: NDArray[np.float64], *, sided: bool) -> NDArray[np.void]:
    matches = np.zeros(len(pairs), MATCH)
    matches["entrants"], matches["games"], matches["draws"] = pairs, 1, scores == 0.5
    matches["wins"] = np.column_stack([scores, 1 - scores]) * (scores != 0.5)[:, None]
    if sided:
        matches["first_games"][:, 0], matches["first_points"][:, 0] = 1, scores
    return matches


def _scores(
    sheet: Sheet, layout: Layout, entrants: Sequence[str], pairs: NDArray[np.intp], unfinished: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The first seat's score in each game. Where several columns give the result, they must agree."""
    accounts = {column: _verdicts(sheet, column, layout, entrants, pairs) for column in layout.verdicts}
    if layout.scores:
        accounts = {layout.scores[0]: _points(sheet, layout.scores, unfinished)} | accounts
    if not accounts:  # the seats are the winner and the loser
        return np.ones(len(pairs))
    first, scores = next(iter(accounts.items()))
    kept = ~unfinished & (pairs[:, 0] != pairs[:, 1])
    for column, account in accounts.items():
        problem = "{} is no result. Give the winner's name, draw, or 1-0, or remove the line."
        refuse(sheet, np.isnan(account) & kept, [column], problem)
        problem = f"{{}} contradicts the result under {quoted(sheet.headings[first])}."
        refuse(sheet, (np.sign(account - 0.5) != np.sign(scores - 0.5)) & kept, [column], problem)
    return scores


def _points(sheet: Sheet, columns: list[int], unfinished: NDArray[np.bool_]) -> NDArray[np.float64]:
    """From shares of the game, or from both seats' goals, of which more win."""
    points = numbers(sheet, columns)
    refuse(sheet, np.isnan(points) & ~unfinished[:, None], columns, "{} is no score. Fill it in, or remove the line.")
    outside = (points < 0) | (points > 1)
    if len(columns) == 1:
        problem = "{} is no score from 0 to 1. For goals or points, add a column with the other side's."
        refuse(sheet, outside, columns, problem)
    elif outside.any() or not np.allclose(points[~unfinished].sum(axis=1), 1, atol=0.011):
        log.info("The higher of %s wins a game.", listed([sheet.headings[column] for column in columns]))
        return np.heaviside(points[:, 0] - points[:, 1], 0.5, dtype=np.float64)
    return points[:, 0]


def _verdicts(
    sheet: Sheet, column: int, layout: Layout, entrants: Sequence[str], pairs: NDArray[np.intp]
) -> NDArray[np.float64]:
    """From a column that names the winner, or its seat, or gives the result. NaN where it does none of these."""
    texts, codes = distinct(sheet.cells[1:, column])
    places = {name.casefold(): place for place, name in enumerate(entrants)}
    named = np.array([places.get(text.casefold(), -1) for text in texts])[codes]
    drawn = np.array([_DRAW.fullmatch(heading_key(text)) is not None for text in texts])[codes]
    by_name = np.select([named == pairs[:, 0], named == pairs[:, 1], drawn], [1, 0, 0.5], np.nan)
    says_winner = heading_key(sheet.headings[column]) == "winner"
    by_word = np.array([_word_score(text, layout.seats, says_winner=says_winner) for text in texts])[codes]

    # An entrant may be called "a" or "1". A reading that explains the whole column settles what is meant.
    all_names, all_words = not np.isnan(by_name).any(), not np.isnan(by_word).any()
    if all_names == all_words:
        problem = "{} may be a name or a result, and they disagree. Give the first player's score under score_a."
        refuse(sheet, (np.abs(by_name - by_word) > 0) & (pairs[:, 0] != pairs[:, 1]), [column], problem)
    return by_word if all_words else np.where(np.isnan(by_name), by_word, by_name)


def _word_score(text: str, seats: tuple[str, str], *, says_winner: bool) -> float:
    """Under `winner` a digit is a seat, and elsewhere a number is the first seat's score."""
    key = heading_key(text)
    if _DRAW.fullmatch(key):
        return 0.5
    if scoreline := _SCORELINE.fullmatch(text):
        lead = plain_number(scoreline[1]) - plain_number(scoreline[2])
        if not math.isnan(lead):
            return float(np.heaviside(lead, 0.5))
    number = plain_number(text)
    if not math.isnan(number):
        if not says_winner:
            return number if 0 <= number <= 1 else math.nan
        key = f"{number:g}"
    for seat, score in zip(seats, (1.0, 0.0), strict=True):
        if re.fullmatch(f"{_PLAYER}{seat}{_PLAYER}(?:wins?)?", key):
            return score
    return math.nan if says_winner else _OWN_RESULTS.get(key, math.nan)
