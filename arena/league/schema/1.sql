-- The league store, version 1. A store is this file and then each later one, in order.

CREATE TABLE league (
    name TEXT NOT NULL,
    scenario TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    settings TEXT NOT NULL, -- a JSON object
    formats TEXT NOT NULL -- a JSON array, by stage
);

CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, -- from 0, with no gaps
    name TEXT NOT NULL,
    version TEXT NOT NULL, -- empty until the entrant first joins
    retired INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, version)
);

CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE
);

-- Matches that have been paired and have no result yet. The columns are the first of the matches table.
CREATE TABLE bookings (
    number INTEGER PRIMARY KEY,
    stage INTEGER NOT NULL,
    entrant0 INTEGER NOT NULL REFERENCES entrants,
    entrant1 INTEGER NOT NULL REFERENCES entrants,
    reason TEXT NOT NULL
);

-- A suffix of 0 or 1 is the seat. Counts are of games, and are totals of the games table.
CREATE TABLE matches (
    number INTEGER PRIMARY KEY, -- from 1, in the order of pairing
    stage INTEGER NOT NULL, -- from 0
    entrant0 INTEGER NOT NULL REFERENCES entrants,
    entrant1 INTEGER NOT NULL REFERENCES entrants,
    reason TEXT NOT NULL, -- why the format chose this pairing
    games INTEGER NOT NULL,
    wins0 INTEGER NOT NULL,
    wins1 INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    forfeits0 INTEGER NOT NULL,
    forfeits1 INTEGER NOT NULL,
    digest TEXT NOT NULL,
    replay TEXT NOT NULL, -- a path within the league's folder
    fault0 TEXT, -- why the seat forfeited the match
    fault1 TEXT,
    metric_names TEXT NOT NULL, -- a JSON array
    seconds REAL NOT NULL,
    recorded_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')),
    CHECK (entrant0 != entrant1)
);

CREATE TABLE games (
    match INTEGER NOT NULL REFERENCES matches,
    game INTEGER NOT NULL,
    side INTEGER NOT NULL, -- the seat that had the first side, such as the serve
    winner INTEGER NOT NULL, -- a seat, 2 for a draw, or 3 if both seats forfeited
    ending TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    metrics BLOB NOT NULL, -- little-endian float32 [seats, metric_names]
    PRIMARY KEY (match, game)
) WITHOUT ROWID;
