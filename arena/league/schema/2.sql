-- Version 2 adds what an open competition needs. Times are RFC 3339, in UTC.

ALTER TABLE league ADD COLUMN stages TEXT NOT NULL DEFAULT '[]'; -- a JSON array of the [[stage]] tables
ALTER TABLE league ADD COLUMN rank_by TEXT;
ALTER TABLE league ADD COLUMN file TEXT NOT NULL DEFAULT ''; -- the league file's text, as it was last run

ALTER TABLE entrants ADD COLUMN joined INTEGER NOT NULL DEFAULT 0; -- rises with each version that joins
UPDATE entrants SET joined = id + 1 WHERE version != '';

-- A name, whatever its version.
CREATE TABLE teams (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL, -- agent, command, remote or model
    listed INTEGER NOT NULL DEFAULT 0, -- in the league file
    status TEXT NOT NULL DEFAULT 'entered', -- or unlisted, removed or disqualified
    model TEXT NOT NULL DEFAULT '', -- a path within the league's folder
    details TEXT NOT NULL DEFAULT '{}', -- a JSON object: its row of the roster
    online INTEGER NOT NULL DEFAULT 0, -- true only while a server runs
    seen_at TEXT,
    away_seconds REAL NOT NULL DEFAULT 0, -- from the ladder, less what it has made up by playing
    absent INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0, -- matches in a row
    benched_until TEXT,
    awaited_stage INTEGER NOT NULL DEFAULT 0,
    awaited_seconds REAL NOT NULL DEFAULT 0 -- offline with a match of that stage due, since it last played
);
INSERT INTO teams (name, kind, listed, status)
SELECT name, iif(name IN (SELECT name FROM tokens), 'remote', 'agent'), NOT min(retired),
    iif(min(retired), 'unlisted', 'entered')
FROM entrants GROUP BY name ORDER BY min(id);

-- What was done to the league, and why.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL, -- a team's name, a match's number, or empty
    reason TEXT NOT NULL,
    applied INTEGER NOT NULL -- a running server has yet to act on it until this is set
);
CREATE INDEX journal_news ON journal (id) WHERE NOT applied;

-- Who is in a stage that is not open to all. It stands once the stage has a match.
CREATE TABLE draws (
    stage INTEGER PRIMARY KEY,
    seeds TEXT NOT NULL, -- a JSON array of names, the best first
    others TEXT NOT NULL -- a JSON object: the rank that each of the rest had then
);

-- The stage that the league has come to, though it may have no match yet. A void or an edit of the stages clears it.
CREATE TABLE progress (stage INTEGER NOT NULL);

-- Where the server last listened on loopback, and beyond it. The later is the last row.
CREATE TABLE endpoint (
    listen TEXT NOT NULL,
    address TEXT NOT NULL, -- what competitors dial
    pin TEXT NOT NULL,
    plaintext INTEGER NOT NULL -- competitors need that flag too
);

-- The replay column is now empty once the file has been pruned.
ALTER TABLE matches ADD COLUMN void INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN latency0 REAL; -- s: the mean wait for the seat's actions over gRPC
ALTER TABLE matches ADD COLUMN latency1 REAL;
-- The games that counted in which the seat had the first side, and its points in those.
ALTER TABLE matches ADD COLUMN first_games0 INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN first_games1 INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN first_points0 REAL NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN first_points1 REAL NOT NULL DEFAULT 0;
UPDATE matches SET (first_games0, first_games1, first_points0, first_points1) = (
    SELECT total(1 - side), total(side),
        total((1 - side) * ((winner = 0) + (winner = 2) / 2.0)), total(side * ((winner = 1) + (winner = 2) / 2.0))
    FROM games WHERE match = number AND winner != 3
);
