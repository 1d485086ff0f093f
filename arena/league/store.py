"""The league's log of entrants and matches. A result is one transaction, and is on the disk when `record` returns."""

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from arena.league.database import Database
from arena.league.log import Draw, Enrolment, LoggedMatch, MatchRecord, Pairing
from arena.match.result import MatchResult
from arena.outcome import DRAW, NEITHER, Entrant, Outcomes

GameRow = tuple[int, int, str, int, bytes]  # side, winner, ending, ticks, metrics

_DISQUALIFIED = "(SELECT id FROM entrants JOIN teams USING (name) WHERE status = 'disqualified')"
_COUNTS = f"NOT void AND entrant0 NOT IN {_DISQUALIFIED} AND entrant1 NOT IN {_DISQUALIFIED}"
_MATCH_COLUMNS = (
    "number, stage, entrant0, entrant1, reason, games, wins0, wins1, draws, forfeits0, forfeits1, digest, replay"
)
_MATCHES = f"SELECT {_MATCH_COLUMNS}, void, {_COUNTS} FROM matches"


class Identity(NamedTuple):
    """The league as it was last run. Up to `formats`, it must not change if results are to stay comparable."""

    name: str
    scenario: str
    rules_version: int
    settings: dict[str, Any]
    formats: list[str]  # by stage
    stages: Sequence[Mapping[str, Any]] = ()  # none for an evaluation
    rank_by: str | None = None
    file: str = ""


class Particulars(NamedTuple):
    metric_names: list[str]
    latencies: list[float | None]  # s, by seat; None unless it was played over gRPC


class Store(Database):
    def identity(self) -> Identity | None:
        for name, scenario, rules_version, *tables, rank_by, file in self.query("SELECT * FROM league"):
            settings, formats, stages = map(json.loads, tables)
            return Identity(name, scenario, rules_version, settings, formats, stages, rank_by, file)
        return None

    def set_identity(self, identity: Identity) -> None:
        """Cancels the bookings of any stage that no longer has its format."""
        old, formats = self.identity(), dict(enumerate(identity.formats))
        changed = [(stage,) for stage, format in enumerate(old.formats if old else ()) if formats.get(stage) != format]
        row = *identity[:3], *map(json.dumps, identity[3:6]), *identity[6:]
        with self.transaction():
            self.change("DELETE FROM league")
            self.change("INSERT INTO league VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self.change_each("DELETE FROM bookings WHERE stage = ?", changed)
            if old and old.stages != identity.stages:
                self.reach(0)

    def reach(self, stage: int) -> None:
        with self.transaction():
            self.change("DELETE FROM progress")
            self.change("INSERT INTO progress VALUES (?)", stage)

    def stage_reached(self) -> int:
        """Those before it are over, whatever has changed since."""
        return int(self.query("SELECT ifnull(max(stage), 0) FROM progress")[0][0])

    def entrants(self) -> list[Enrolment]:
        rows = self.query(
            """SELECT id, name, version, retired, joined, absent, kind IN ('remote', 'model'), status = 'disqualified'
            FROM entrants LEFT JOIN teams USING (name) ORDER BY id"""
        )
        return [
            Enrolment(number, Entrant(name, version), bool(retired), joined, *map(bool, flags))
            for number, name, version, retired, joined, *flags in rows
        ]

    def enrol(self, name: str, version: str | None) -> None:
        """Make this the name's one active version. None stands for its latest, or for one that is yet to join."""
        with self.transaction():
            if version is None:
                latest = self.query("SELECT version FROM entrants WHERE name = ? ORDER BY retired, joined DESC", name)
                version = latest[0][0] if latest else ""
            self.change("UPDATE entrants SET version = ? WHERE name = ? AND version = ''", version, name)
            self.change(
                "INSERT OR IGNORE INTO entrants (id, name, version) SELECT count(*), ?, ? FROM entrants", name, version
            )
            self.change(
                """UPDATE entrants SET joined = (SELECT max(joined) + 1 FROM entrants)
                WHERE name = ? AND version = ? AND version != '' AND (retired OR NOT joined)""",
                *(name, version),
            )
            self.change("UPDATE entrants SET retired = version != ? WHERE name = ?", version, name)

    def rename(self, entrant: int, name: str) -> None:
        self.change("UPDATE entrants SET name = ? WHERE id = ?", name, entrant)

    def retire(self, names: Iterable[str]) -> None:
        self.change_each("UPDATE entrants SET retired = 1 WHERE name = ?", ((name,) for name in names))

    def retire_all_but(self, names: Collection[str]) -> None:
        self.retire({each.entrant.name for each in self.entrants() if each.entrant.name not in names})

    def draws(self) -> dict[int, Draw]:
        rows = self.query("SELECT * FROM draws ORDER BY stage")
        return {stage: Draw(tuple(json.loads(seeds)), json.loads(others)) for stage, seeds, others in rows}

    def set_draw(self, stage: int, draw: Draw) -> None:
        self.change("INSERT OR REPLACE INTO draws VALUES (?, ?, ?)", stage, *map(json.dumps, draw))

    def forget_unused_draws(self) -> None:
        """Until a stage has a match, its draw can be made again."""
        self.change("DELETE FROM draws WHERE stage NOT IN (SELECT stage FROM bookings UNION SELECT stage FROM matches)")

    def book(self, pairing: Pairing) -> None:
        self.change("INSERT INTO bookings VALUES (?, ?, ?, ?, ?)", *_pairing_row(pairing))

    def cancel(self, pairing: Pairing) -> None:
        self.change("DELETE FROM bookings WHERE number = ?", pairing.number)

    def bookings(self) -> list[Pairing]:
        return [_pairing(*row) for row in self.query("SELECT * FROM bookings ORDER BY number")]

    def record(self, pairing: Pairing, result: MatchResult, replay: str) -> LoggedMatch:
        """In place of its booking. A match number can be recorded only once."""
        columns = f"""{_MATCH_COLUMNS}, fault0, fault1, metric_names, seconds, latency0, latency1,
            first_games0, first_games1, first_points0, first_points1"""
        match = (
            *_pairing_row(pairing),
            *(result.games, *result.wins, result.draws, *result.forfeits, result.digest, replay),
            *(fault and str(fault) for fault in result.faults),
            *(json.dumps([*result.scenario.metrics]), result.seconds, *(result.latencies or (None, None))),
            *_first_sides(result),
        )
        rows = game_rows(result.outcomes, result.scenario.endings)
        games = ((pairing.number, game, *row) for game, row in enumerate(rows))
        with self.transaction():
            self.change(f"INSERT INTO matches ({columns}) VALUES ({', '.join('?' * len(match))})", *match)
            self.change_each("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)", games)
            self.cancel(pairing)
            [row] = self.query(f"{_MATCHES} WHERE number = ?", pairing.number)
        return replace(_logged_match(row), pairing=pairing)

    def void(self, match: int) -> None:
        with self.transaction():
            self.change("UPDATE matches SET void = 1 WHERE number = ?", match)
            self.reach(0)

    def set_replay(self, match: int, replay: str) -> None:
        self.change("UPDATE matches SET replay = ? WHERE number = ?", replay, match)

    def forget_replays(self, matches: Iterable[int]) -> None:
        self.change_each("UPDATE matches SET replay = '' WHERE number = ?", ((match,) for match in matches))

    def match(self, number: int) -> LoggedMatch | None:
        rows = self.query(f"{_MATCHES} WHERE number = ?", number) if 0 < number < 2**63 else []
        return _logged_match(rows[0]) if rows else None

    def matches(self, stage: int | None = None) -> list[LoggedMatch]:
        with self.transaction():
            return list(self.each_match(stage))

    def each_match(self, stage: int | None = None) -> Iterator[LoggedMatch]:
        """Void ones too, in the order of their numbers. Use it inside a transaction."""
        return map(_logged_match, self.stream(f"{_MATCHES} WHERE stage = ifnull(?, stage) ORDER BY number", stage))

    def played_stages(self) -> list[int]:
        return [stage for (stage,) in self.query("SELECT DISTINCT stage FROM matches ORDER BY stage")]

    def has_begun(self, entrant: int, stage: int) -> bool:
        """Whether it has a match of the stage, finished or not."""
        its = "stage = ?1 AND ?2 IN (entrant0, entrant1)"
        sql = f"SELECT 1 FROM bookings WHERE {its} UNION ALL SELECT 1 FROM matches WHERE {its} AND NOT void LIMIT 1"
        return bool(self.query(sql, stage, entrant))

    def match_totals(self) -> Iterator[tuple[float, ...]]:
        """For each match that counts, in order: the fields of `report.results.MATCH`, laid flat. In a transaction."""
        return self.stream(
            f"""SELECT entrant0, entrant1, games, wins0, wins1, draws, forfeits0, forfeits1,
                fault0 IS NOT NULL, fault1 IS NOT NULL, first_games0, first_games1, first_points0, first_points1
            FROM matches WHERE {_COUNTS} ORDER BY number"""
        )

    def records(self, after: int = 0, limit: int = -1, name: str | None = None) -> list[MatchRecord]:
        """The first `limit` matches with a number above `after`; with a `name`, of that team's."""
        rows = self.query(
            """SELECT number, stage + 1, reason, a.name, a.version, b.name, b.version, games, wins0, wins1, draws,
                forfeits0, forfeits1, fault0, fault1, recorded_at, void, replay != ''
            FROM matches CROSS JOIN entrants a ON a.id = entrant0 CROSS JOIN entrants b ON b.id = entrant1
            WHERE number > ? AND ifnull(?, a.name) IN (a.name, b.name) ORDER BY number LIMIT ?""",
            *(min(after, 2**63 - 1), name, limit),
        )
        return [_record(row) for row in rows]

    def played_first(self, entrant: int) -> list[int]:
        """The matches with this entrant in seat 0, in the order of play. A cancelled number may be used later."""
        rows = self.query("SELECT number FROM matches WHERE entrant0 = ? ORDER BY recorded_at, number", entrant)
        return [number for (number,) in rows]

    def games(self, match: int, limit: int = -1) -> list[GameRow]:
        sql = "SELECT side, winner, ending, ticks, metrics FROM games WHERE match = ? ORDER BY game LIMIT ?"
        return self.query(sql, match, limit)

    def particulars(self, match: int) -> Particulars:
        sql = "SELECT metric_names, latency0, latency1 FROM matches WHERE number = ?"
        [(names, *latencies)] = self.query(sql, match)
        return Particulars(json.loads(names), latencies)

    def match_index(self) -> Iterator[tuple[int, ...]]:
        """For every match, in order: these columns, and whether it counts. In a transaction."""
        columns = "number, entrant0, entrant1, games, wins0, wins1, draws"
        return self.stream(f"SELECT {columns}, {_COUNTS} FROM matches ORDER BY number")

    def revision(self) -> int:
        """It differs once anything has changed that the standings depend on."""
        [figures] = self.query(
            """SELECT (SELECT count(*) FROM matches), (SELECT max(id) FROM journal), (SELECT count(*) FROM entrants),
            (SELECT total(joined + retired) FROM entrants), (SELECT group_concat(seeds) FROM draws),
            (SELECT file FROM league)"""
        )
        return zlib.crc32(repr(figures).encode())


def game_rows(outcomes: Outcomes, endings: Sequence[str]) -> list[GameRow]:
    return [
        (side, winner, endings[ending], ticks, metrics.tobytes())
        for side, winner, ending, ticks, metrics in outcomes.tolist()
    ]


def _first_sides(result: MatchResult) -> list[float]:
    counted = result.outcomes[result.outcomes["winner"] != NEITHER]
    sides, winners = counted["side"], counted["winner"]
    points = (winners == sides) + (winners == DRAW) / 2
    return [*np.bincount(sides, minlength=2).tolist(), *np.bincount(sides, points, minlength=2).tolist()]


def _pairing_row(pairing: Pairing) -> tuple[Any, ...]:
    return pairing.number, pairing.stage, *pairing.seats, pairing.reason


def _pairing(number: int, stage: int, first: int, second: int, reason: str) -> Pairing:
    return Pairing(number, stage, (first, second), reason)


def _logged_match(row: tuple[Any, ...]) -> LoggedMatch:
    *pairing, games, wins0, wins1, draws, forfeits0, forfeits1, digest, replay, void, counts = row
    score = games, (wins0, wins1), draws, (forfeits0, forfeits1)
    return LoggedMatch(_pairing(*pairing), *score, digest, replay, bool(void), bool(counts))


def _record(row: tuple[Any, ...]) -> MatchRecord:
    number, stage, reason, *names, games, wins0, wins1, draws, forfeits0, forfeits1, fault0, fault1, at, void, kept = (
        row
    )
    entrants = Entrant(*names[:2]), Entrant(*names[2:])
    first, second = ((fault or "").partition(":")[0] for fault in (fault0, fault1))
    score = games, (wins0, wins1), draws, (forfeits0, forfeits1)
    return MatchRecord(number, stage, reason, entrants, *score, (first, second), at, bool(void), bool(kept))
