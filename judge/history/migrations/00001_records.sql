-- +goose Up
-- Every submission and contract that was judged, in canonical form.
CREATE TABLE documents (
    sha256  TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE records (
    serial  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    owner   TEXT NOT NULL,
    service TEXT NOT NULL,
    content BLOB NOT NULL
) STRICT;
CREATE INDEX records_by_owner ON records (owner, service);

CREATE TABLE tokens (
    name   TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL UNIQUE
) STRICT;
