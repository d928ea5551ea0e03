-- Any change in this folder makes every node rebuild its file from the journal.

CREATE TABLE progress (
  epoch    TEXT NOT NULL,
  position INTEGER NOT NULL,
  erasures INTEGER NOT NULL DEFAULT 0, -- Counts the transactions that took text out.
  scrubbed INTEGER NOT NULL DEFAULT 0  -- How many of those a scrub has followed.
) STRICT;

CREATE TABLE actors (
  address     TEXT PRIMARY KEY,
  version     INTEGER NOT NULL,
  deadline_ms INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX actors_by_deadline ON actors (deadline_ms) WHERE deadline_ms IS NOT NULL;
