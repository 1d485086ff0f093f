"""A league's JSON, and its replays."""

from dataclasses import asdict
from functools import lru_cache

import numpy as np

from arena.league.live import LiveMatch
from arena.outcome import DRAW
from arena.web.documents import Document, MissingError, json_bytes
from arena.web.tape import sheet, tape
from arena.web.visit import Visit


def status(league: Visit) -> Document:
    identity, pulse = league.snapshot.identity, league.pulse
    value = {
        "league": identity.name,
        "scenario": identity.scenario,
        "matches": len(league.snapshot.index),
        "running": pulse.is_running,
        "paused": pulse.is_paused,
        "live": [{"match": number, "entrants": [each.name for each in pair]} for number, pair in pulse.live],
        "revision": league.revision,
    }
    return Document(json_bytes(value), ["api/standings.json", "api/win-rates.json", "api/history.json"])


def standings(league: Visit) -> Document:
    return Document(json_bytes([_standing(league, each) for each in league.snapshot.rows]))


def win_rates(league: Visit) -> Document:
    table = league.snapshot.standings
    assert table.games is not None
    rates = np.where(table.games > 0, table.win_rates.round(6).astype(object), np.array(None))
    return Document(
        json_bytes({"ids": list(league.snapshot.rows), "win_rates": rates.tolist(), "games": table.games.tolist()})
    )


def history(league: Visit) -> Document:
    matches, ratings = league.snapshot.history
    return Document(json_bytes({"matches": matches, "ratings": ratings.T.astype(float).round(2).tolist()}))


def entrant(league: Visit, entrant: int) -> Document:
    form = league.form(entrant)
    recent = {key: getattr(form, key) for key in ("matches", "games", "endings", "metrics", "median_latency")}
    opponents = [each._asdict() for each in league.snapshot.opponents(entrant)]
    return Document(json_bytes(_standing(league, entrant) | {"opponents": opponents, "recent": recent}))


def results(league: Visit, *numbers: int) -> Document:
    records, total, pages = league.results(numbers[:-1], numbers[-1])
    return Document(json_bytes({"total": total, "pages": pages, "matches": [each.flat() for each in records]}))


def match(league: Visit, number: int) -> Document:
    record, games, _ = league.match(number)
    rows = [
        {"side": side, "winner": winner if winner < DRAW else None, "ending": ending, "ticks": ticks}
        for side, winner, ending, ticks, _ in games
    ]
    return Document(json_bytes(record.flat() | {"results": rows}))


def game_sheet(league: Visit, number: int) -> Document:
    if live := _live(league, number):
        return Document(json_bytes(sheet(live.replay) | {"live": True, "games": live.games}))
    return league.folder.screening(number).sheet()


def game(league: Visit, number: int, game: int) -> Document:
    if live := _live(league, number):
        return Document(_live_tape(live, game, live.revision))
    return league.folder.screening(number).game(game)


def replay_file(league: Visit, number: int) -> Document:
    path = league.folder.screening(number).replay.path
    if league.sport.hides_files or not path.is_file():
        raise MissingError("That replay is not handed out.")
    return Document(path)


def _standing(league: Visit, entrant: int) -> dict[str, object]:
    (name, version), row = league.snapshot.entrants[entrant].entrant, league.snapshot.rows.get(entrant)
    online = name in league.pulse.online and not (row is None or row.retired)
    return {"id": entrant, "entrant": name, "version": version, "online": online} | (asdict(row) if row else {})


def _live(league: Visit, number: int) -> LiveMatch | None:
    return None if league.folder.frozen else league.folder.broadcasts.match(number)


@lru_cache(16)
def _live_tape(live: LiveMatch, game: int, revision: int) -> bytes:
    if (played := live.game(game)) is None:
        raise MissingError(f"Game {game} cannot be watched until the match is over.")
    return json_bytes(tape(live.replay, played))
