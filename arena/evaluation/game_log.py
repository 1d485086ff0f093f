"""A sheet with a game, or a count of games, on each line, under the headings that people give such logs."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.evaluation.cells import (
    check_percent_signs,
    distinct,
    heading_key,
    listed,
    names,
    note,
    numbers,
    plain_number,
    refuse,
)
from arena.outcome import Entrant
from arena.report.results import MATCH, MatchLog
from arena.report.view import counted
from arena.tables import Sheet, quoted

LOG_HEADINGS = "A game log has headings such as a,b,score_a or model_a,model_b,winner or white,black,result."
MAX_GAMES = 10**9  # on one line, or for one pair of a table

_DECIDED = ("winner", "loser")  # seats that give the result, unless another column says that it was a draw
_SIDES = (("white", "black"), ("home", "away"))  # seats that are also the game's first and second side
_SEATS = (("a", "b"), ("1", "2"), ("0", "1"), *_SIDES, ("left", "right"), ("first", "second"), _DECIDED)
_PLAYER = "(?:model|player|team|agent|entrant|policy|bot|engine|side|name|p)?"
_SCORE = "(?:scores?|points|pts|goals|result|winner)"
_VERDICTS = ("winner", "result", "outcome")
_DRAW = re.compile(r"draw|drawn|tie|tied|(?:tie)?bothbad")
_DRAW_WORDS = [case(word) for word in ("draw", "drawn", "tie", "tied") for case in (str.lower, str.title, str.upper)]
_NUMBER_OF = "(?:n|num|number|no|total)?(?:of)?"
_DRAW_HEADING = f"(?:is|was|winner|{_NUMBER_OF})(?:draw[ns]?|tie[ds]?)(?:flag|count)?"
_COUNT_HEADING = (
    f"{_NUMBER_OF}(?:games|matches|battles|episodes|played)(?:played)?|(?:games?|match|battle|sample)?(?:count|weight)s?"
    "|n|num|total|times|freq|frequency|occurrences|repeats"
)
_YES, _NO = {"true", "t", "yes", "y", "x"}, {"false", "f", "no", "n", ""}
_SCORELINE = re.compile(r"(.+?) ?[-–:] ?(.+)")
_OWN_RESULTS = {"win": 1.0, "won": 1.0, "w": 1.0, "d": 0.5, "loss": 0.0, "lost": 0.0, "lose": 0.0, "l": 0.0}
_UNFINISHED = "*"  # as in PGN

log = logging.getLogger(__name__)


class Layout(NamedTuple):
    seats: tuple[str, str]  # as in _SEATS
    players: list[int]  # the two columns of names
    scores: list[int]  # none, the first seat's, or both seats'
    verdicts: list[int]
    wins: list[int]  # counts of games won: none, the first seat's, or both seats'
    draws: list[int]  # at most one: a count beside `wins`, and otherwise a yes or no
    counts: list[int]  # at most one: the games that a line stands for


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
        named = find(*players)
        scores = find(*(f"{_SCORE}{_PLAYER}{seat}|{_PLAYER}{seat}{_SCORE}" for seat in seats))
        verdicts = [column for column, key in enumerate(keys) if key in _VERDICTS and column not in named]
        wins = find(*(f"{_NUMBER_OF}wins{_PLAYER}{seat}|{_PLAYER}{seat}wins" for seat in seats))
        wins = wins or find(f"{_NUMBER_OF}wins", f"{_NUMBER_OF}losses")
        if keys[0] and re.fullmatch(_PLAYER, keys[0]) and not math.isnan(plain_number(sheet.cells[1, named[0]])):
            wins = []  # as in team,home,away,wins, where each line is one team's record
        if seats == _DECIDED:
            scores = scores or find(f"w(?:in|inning)?{_SCORE}", f"l(?:ose|osing)?{_SCORE}")
            verdicts += find("score|scoreline|finalscore")
        if seats == _DECIDED or scores or verdicts or (scores := find("score")) or wins:
            return Layout(seats, named, scores, verdicts, wins, find(_DRAW_HEADING), find(_COUNT_HEADING))
    return None


def read_log(sheet: Sheet, title: str) -> MatchLog:
    """Each line is a match, of one game unless it has a count. Self-play and unfinished games are left out."""
    layout = log_layout(sheet)
    if layout is None:
        raise ArenaError(f"{sheet.source} has the headings {listed(sheet.headings)}. {LOG_HEADINGS}")
    sheet = _without_repeated_headings(sheet, layout)
    entrants, pairs = names(sheet, range(1, len(sheet.cells)), layout.players)
    _note_spellings(entrants, set(sheet.cells[1:, layout.players].ravel()))
    unfinished = (sheet.cells[1:, layout.verdicts] == _UNFINISHED).any(axis=1)
    used = [*layout.players, *layout.scores, *layout.verdicts, *layout.wins, *layout.draws, *layout.counts]
    unused = [column for column in range(len(sheet.headings)) if column not in used]
    if layout.wins:
        totals = _totals(sheet, layout)
    else:
        counts = _counts(sheet, layout)
        scores = _scores(sheet, layout, entrants, pairs, unfinished)
        if layout.seats == _DECIDED:
            _check_decided(sheet, layout, entrants, pairs, unused, scores)
        totals = _weighted(scores, counts)
    games = np.rint(totals.sum(axis=1))

    self_play = pairs[:, 0] == pairs[:, 1]
    note(sheet, self_play, layout.players[1:], "Left out as self-play")
    note(sheet, unfinished, layout.verdicts[:1], "Left out as unfinished")
    kept = ~(self_play | unfinished) & (games > 0)
    if not kept.any():
        raise ArenaError(f"{sheet.source} has no finished game between two entrants.")
    ignored = [sheet.headings[column] for column in unused if sheet.headings[column]]
    log.info(
        "Read %s as a log of %s among %d entrants, from the columns %s%s.",
        *(
            sheet.source,
            counted(int(games[kept].sum()), "game"),
            len(entrants),
            listed([sheet.headings[column] for column in used]),
        ),
        f", and not from {listed(ignored)}" if ignored else "",
    )
    matches = _matches(pairs[kept], totals[kept], sided=layout.seats in _SIDES)
    return MatchLog(title, tuple(Entrant(name, "") for name in entrants), np.zeros(len(entrants), bool), matches)


def _note_spellings(entrants: Sequence[str], spellings: set[str]) -> None:
    """A log has no list of entrants, so a slip of the keyboard would otherwise pass unseen."""
    if merged := sorted(spellings - set(entrants)):
        log.warning("Taken as other spellings of a name, in another case: %s.", listed(merged))
    keys = Counter(map(heading_key, entrants))
    if alike := sorted((name for name in entrants if keys[heading_key(name)] > 1), key=heading_key):
        log.warning("Taken as different entrants, though their letters and digits are the same: %s.", listed(alike))


def _without_repeated_headings(sheet: Sheet, layout: Layout) -> Sheet:
    """Logs that were joined end to end have their headings again, which must be in the same order."""
    keys = [heading_key(heading) for heading in sheet.headings]
    suspects = np.arange(1, len(sheet.cells))
    for column in sorted(range(len(keys)), key=lambda each: each not in layout.players):
        texts, codes = distinct(sheet.cells[suspects, column])
        suspects = suspects[np.array([heading_key(text) in keys for text in texts], bool)[codes]]
    repeats = []
    for row in suspects.tolist():
        found = [heading_key(text) for text in sheet.cells[row]]
        if found == keys:
            repeats.append(row)
        elif sorted(found) == sorted(keys):
            raise sheet.error(row, 0, "{} starts the headings again, in another order. Give all lines the same order.")
    if len(repeats) == len(sheet.cells) - 1:
        raise ArenaError(f"{sheet.source} has nothing but headings.")
    return replace(sheet, cells=np.delete(sheet.cells, repeats, 0), lines=np.delete(sheet.lines, repeats))


def _check_decided(
    sheet: Sheet,
    layout: Layout,
    entrants: Sequence[str],
    pairs: NDArray[np.intp],
    unused: list[int],
    scores: NDArray[np.float64],
) -> None:
    """A line of winner and loser needs no result, so nothing else would stop one that is no win."""
    no_name = re.compile(f"{_DRAW.pattern}|{_PLAYER}(?:winner|loser){_PLAYER}(?:id)?")
    unnamed = np.array([no_name.fullmatch(heading_key(name)) is not None for name in entrants])[pairs]
    problem = "{} is a heading or a result, and no name. For a draw, name both players and add a column 'draw'."
    refuse(sheet, unnamed, layout.players, problem)
    for column in unused:
        says_draw = pd.Series(sheet.cells[1:, column], dtype=object).isin(_DRAW_WORDS).to_numpy()
        refuse(sheet, says_draw & (scores > 0.5), [column], "{} is not counted here. Mark draws in a column 'draw'.")


def _whole_numbers(sheet: Sheet, columns: list[int]) -> NDArray[np.float64]:
    values = numbers(sheet, columns)
    whole = (values >= 0) & (values <= MAX_GAMES) & (values == np.rint(values))
    problem = f"{{}} is no count of games from 0 to {MAX_GAMES:,}. Rename the column if it means something else."
    refuse(sheet, ~whole, columns, problem)
    return values


def _counts(sheet: Sheet, layout: Layout) -> NDArray[np.float64]:
    """How many games each line's one result stands for."""
    if not layout.counts:
        return np.ones(len(sheet.cells) - 1)
    column, counts = layout.counts[0], _whole_numbers(sheet, layout.counts)[:, 0]
    if heading_key(sheet.headings[column]) in ("n", "num") and len(counts) > 1 and (np.diff(counts) > 0).all():
        raise sheet.error(0, column, "{} may count games or number the lines. Head it 'count' or 'line'.")
    if layout.draws and heading_key(sheet.headings[layout.draws[0]]).endswith(("s", "count")):
        raise sheet.error(0, layout.draws[0], "{} counts games, so it needs the columns 'wins' and 'losses' beside it.")
    return counts


def _totals(sheet: Sheet, layout: Layout) -> NDArray[np.float64]:
    """[lines, 3]: the first seat's wins, the second's and the draws, from columns that count them."""
    if others := layout.scores + layout.verdicts:
        raise sheet.error(
            0, others[0], f"{{}} and {quoted(sheet.headings[layout.wins[0]])} both give results. Keep one."
        )
    totals = np.zeros((len(sheet.cells) - 1, 3))
    totals[:, [*range(len(layout.wins)), *[2] * len(layout.draws)]] = _whole_numbers(sheet, layout.wins + layout.draws)
    if layout.counts:
        rest = _whole_numbers(sheet, layout.counts)[:, 0] - totals.sum(axis=1)
        wrong = rest != 0 if len(layout.wins) == 2 else rest < 0
        refuse(sheet, wrong, layout.counts, "{} is not the sum of the line's wins, losses and draws.")
        totals[:, 1] += rest
    elif len(layout.wins) == 1:
        raise sheet.error(0, layout.wins[0], "{} needs the other side's wins, or a column 'games', beside it.")
    return totals


def _weighted(scores: NDArray[np.float64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """As `_totals`. Among mean scores of several games, one half is an even split, and not every game drawn."""
    means = ((counts > 1) & (scores % 0.5 > 0)).any()
    drawn = (scores == 0.5) & ~(means & (counts > 1))
    totals: NDArray[np.float64] = np.column_stack([scores * ~drawn, (1 - scores) * ~drawn, drawn]) * counts[:, None]
    return totals


def _matches(pairs: NDArray[np.intp], totals: NDArray[np.float64], *, sided: bool) -> NDArray[np.void]:
    matches = np.zeros(len(pairs), MATCH)
    matches["entrants"], matches["games"] = pairs, np.rint(totals.sum(axis=1))
    matches["wins"], matches["draws"] = totals[:, :2], totals[:, 2]
    if sided:
        matches["first_games"][:, 0], matches["first_points"][:, 0] = matches["games"], totals[:, 0] + totals[:, 2] / 2
    return matches


def _scores(
    sheet: Sheet, layout: Layout, entrants: Sequence[str], pairs: NDArray[np.intp], unfinished: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The first seat's score in each game. Where several columns give the result, they must agree."""
    accounts = {column: _verdicts(sheet, column, layout, entrants, pairs) for column in layout.verdicts}
    if layout.scores:
        accounts = {layout.scores[0]: _points(sheet, layout, unfinished)} | accounts
    for column in layout.draws:
        drawn = _flags(sheet, column)
        for other in layout.verdicts:  # the winner of a draw may be left empty
            accounts[other] = np.where(drawn & (sheet.cells[1:, other] == ""), 0.5, accounts[other])
        stated = next(iter(accounts.values()), np.ones(len(pairs)))
        denied = (stated == 0.5) & (sheet.cells[1:, column] != "")
        accounts[column] = np.select([drawn, denied], [0.5, 1], stated)
    if not accounts:  # the seats are the winner and the loser
        return np.ones(len(pairs))
    first, scores = next(iter(accounts.items()))
    kept = ~unfinished & (pairs[:, 0] != pairs[:, 1])
    if layout.seats == _DECIDED:
        refuse(sheet, (scores < 0.5) & kept, [first], "{} says that the winner lost. Correct it, or remove the column.")
    for column, account in accounts.items():
        problem = "{} is no result. Give the winner's name, draw, or 1-0, or remove the line or the column."
        refuse(sheet, np.isnan(account) & kept, [column], problem)
        problem = f"{{}} contradicts the result under {quoted(sheet.headings[first])}."
        refuse(sheet, (np.sign(account - 0.5) != np.sign(scores - 0.5)) & kept, [column], problem)
    return scores


def _flags(sheet: Sheet, column: int) -> NDArray[np.bool_]:
    """Which lines a column such as `draw` marks."""
    texts, codes = distinct(sheet.cells[1:, column])
    yes = np.array([text.casefold() in _YES or text in _DRAW_WORDS or plain_number(text) == 1 for text in texts])[codes]
    no = np.array([text.casefold() in _NO or plain_number(text) == 0 for text in texts])[codes]
    refuse(sheet, ~(yes | no), [column], "{} does not say whether the game was drawn. Give 1 or 0, or yes or no.")
    return np.asarray(yes, bool)


def _points(sheet: Sheet, layout: Layout, unfinished: NDArray[np.bool_]) -> NDArray[np.float64]:
    """From shares of the game, or from both seats' goals, of which more win."""
    columns = layout.scores
    points = numbers(sheet, columns)
    check_percent_signs(sheet, columns, points, by_column=False)
    refuse(sheet, np.isnan(points) & ~unfinished[:, None], columns, "{} is no score. Fill it in, or remove the line.")
    outside = (points < 0) | (points > 1)
    if len(columns) == 1:
        problem = "{} is no score from 0 to 1. For goals or points, add a column with the other side's."
        refuse(sheet, outside, columns, problem)
    elif outside.any() or not np.allclose(points[~unfinished].sum(axis=1), 1, atol=0.011):
        if layout.counts:
            problem = "{} games may each have had this score, or add up to it. Give wins_a, wins_b and draws instead."
            refuse(sheet, _counts(sheet, layout) > 1, layout.counts, problem)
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
