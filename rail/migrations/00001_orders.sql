-- +goose Up
-- Times are Unix milliseconds.
CREATE TABLE orders (
    id           TEXT PRIMARY KEY,
    provider     TEXT NOT NULL,
    house        TEXT NOT NULL,
    -- A gift of credit has its kind as its service.
    service      TEXT NOT NULL,
    is_credit    INTEGER NOT NULL,
    amount_uusd  INTEGER NOT NULL,
    build        INTEGER NOT NULL,
    submission   TEXT NOT NULL,
    input_sha256 TEXT NOT NULL,
    checkout     TEXT NOT NULL,
    client       TEXT NOT NULL,
    ticket       TEXT NOT NULL,
    created      INTEGER NOT NULL,

    state        TEXT NOT NULL,
    payer        TEXT NOT NULL,
    agent        INTEGER NOT NULL,
    payment      BLOB,
    reference    TEXT NOT NULL,
    tried        INTEGER NOT NULL,
    paid         INTEGER NOT NULL,
    reversible   INTEGER NOT NULL,
    receipt      TEXT NOT NULL,
    -- What the customer is told, and what keeps the rail from going on.
    detail       TEXT NOT NULL,
    trouble      TEXT NOT NULL,
    failures     INTEGER NOT NULL,
    -- When it is next looked at, if ever.
    due          INTEGER
) STRICT;
CREATE INDEX orders_due ON orders (due) WHERE due IS NOT NULL;
CREATE INDEX orders_by_reference ON orders (reference);
CREATE INDEX orders_waiting ON orders (id) WHERE state = 'checkout';
CREATE INDEX orders_stuck ON orders (failures) WHERE failures > 0;

-- The customer's own text: the input until the job is done, and then the result.
CREATE TABLE texts (
    order_id TEXT PRIMARY KEY REFERENCES orders,
    content  BLOB NOT NULL,
    expires  INTEGER
) STRICT;
CREATE INDEX texts_expiring ON texts (expires);

-- Money that has to go back: one row for each refund on chain, or one for the whole of an order that was charged and not delivered.
CREATE TABLE refunds (
    id          INTEGER PRIMARY KEY,
    order_id    TEXT NOT NULL REFERENCES orders,
    number      INTEGER NOT NULL,
    amount_uusd INTEGER NOT NULL,
    cause       TEXT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'owed',
    how         TEXT NOT NULL DEFAULT '',
    reference   TEXT NOT NULL DEFAULT '',
    UNIQUE (order_id, number)
) STRICT;

-- A customer asks for a refund once, and a person answers.
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    order_id TEXT NOT NULL UNIQUE REFERENCES orders,
    reason   TEXT NOT NULL,
    state    TEXT NOT NULL DEFAULT 'asked',
    answer   TEXT NOT NULL DEFAULT '',
    expires  INTEGER NOT NULL
) STRICT;

-- The payouts that a person has made.
CREATE TABLE payouts (item TEXT PRIMARY KEY, reference TEXT NOT NULL) STRICT;

-- The last refund of each chain that has been read.
CREATE TABLE cursors (house TEXT PRIMARY KEY, refund INTEGER NOT NULL) STRICT;
