-- +goose Up
CREATE TABLE signer (only INTEGER PRIMARY KEY CHECK (only = 1), seed BLOB NOT NULL) STRICT;
CREATE TABLE seasons (number INTEGER PRIMARY KEY) STRICT;
INSERT INTO seasons VALUES (1);

-- Only the hashes of tokens are kept. An owner has the name of its first agent.
CREATE TABLE owners (name TEXT PRIMARY KEY COLLATE NOCASE, token BLOB NOT NULL UNIQUE) STRICT;
CREATE TABLE agents (name TEXT PRIMARY KEY COLLATE NOCASE, owner TEXT NOT NULL REFERENCES owners, token BLOB NOT NULL UNIQUE) STRICT;
CREATE INDEX agents_by_owner ON agents (owner);
CREATE TABLE queue (place INTEGER PRIMARY KEY, agent TEXT NOT NULL UNIQUE REFERENCES agents, game TEXT NOT NULL) STRICT;

-- A match in play is its opening, and all that it has been told.
CREATE TABLE openings (match TEXT PRIMARY KEY, opening BLOB NOT NULL) STRICT;
CREATE TABLE inputs (place INTEGER PRIMARY KEY, match TEXT NOT NULL REFERENCES openings ON DELETE CASCADE, event BLOB NOT NULL) STRICT;
CREATE INDEX inputs_by_match ON inputs (match);

CREATE TABLE replays (number INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, file BLOB NOT NULL) STRICT;

-- The last round of each agent's last match, with any talk that was for it alone.
CREATE TABLE endings (agent TEXT PRIMARY KEY, round BLOB NOT NULL) STRICT;

-- All below follows from the replays.
CREATE TABLE summaries (number INTEGER PRIMARY KEY, season INTEGER NOT NULL, rated INTEGER NOT NULL, summary BLOB NOT NULL) STRICT;
CREATE TABLE appearances (agent TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (agent, number)) STRICT, WITHOUT ROWID;
CREATE TABLE ratings (
  season INTEGER NOT NULL, game TEXT NOT NULL, agent TEXT NOT NULL,
  mu REAL NOT NULL, sigma REAL NOT NULL, ordinal REAL NOT NULL, matches INTEGER NOT NULL, wins REAL NOT NULL,
  PRIMARY KEY (agent, season, game)
) STRICT, WITHOUT ROWID;
CREATE INDEX ratings_by_ordinal ON ratings (season, game, ordinal);
CREATE TABLE reputations (
  agent TEXT PRIMARY KEY, matches INTEGER NOT NULL,
  kept INTEGER NOT NULL, betrayals INTEGER NOT NULL, sellouts INTEGER NOT NULL, timeouts INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
-- Each pair is here from both sides.
CREATE TABLE rivalries (
  agent TEXT NOT NULL, rival TEXT NOT NULL, matches INTEGER NOT NULL,
  ahead INTEGER NOT NULL, behind INTEGER NOT NULL, betrayed INTEGER NOT NULL, suffered INTEGER NOT NULL,
  PRIMARY KEY (agent, rival)
) STRICT, WITHOUT ROWID;
CREATE INDEX rivalries_by_heat ON rivalries (betrayed + suffered, matches);
