CREATE TABLE messages (
  sequence        INTEGER PRIMARY KEY, -- Of its first text in the journal.
  id              TEXT NOT NULL,
  id_key          INTEGER NOT NULL,
  conversation_id TEXT NOT NULL,
  thread_id       TEXT,
  thread_ms       INTEGER NOT NULL, -- When its thread's first message was stored, if that is still known.
  first_part_id   TEXT,
  author_id       TEXT NOT NULL,
  created_ms      INTEGER NOT NULL,
  counts          INTEGER NOT NULL, -- As unread.
  stored          BLOB NOT NULL,
  life            BLOB,
  text            TEXT NOT NULL
) STRICT;
-- Ids are random, so each one touches another page of their index. A checksum makes it a third the size.
CREATE INDEX messages_by_id ON messages (id_key);
CREATE INDEX messages_by_conversation ON messages (conversation_id);
CREATE INDEX messages_by_thread ON messages (thread_id) WHERE thread_id IS NOT NULL;
CREATE INDEX messages_by_first_part ON messages (first_part_id) WHERE first_part_id IS NOT NULL;

CREATE TABLE deliveries (
  message_sequence INTEGER NOT NULL,
  ordinal          INTEGER NOT NULL,
  queued_sequence  INTEGER NOT NULL,
  open_in_lane     TEXT, -- The lane's address, until the delivery ends.
  timeline         BLOB NOT NULL,
  PRIMARY KEY (message_sequence, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_open ON deliveries (open_in_lane, queued_sequence) WHERE open_in_lane IS NOT NULL;

CREATE TABLE mentions (
  conversation_id  TEXT NOT NULL,
  user_id          TEXT NOT NULL, -- Empty for everyone.
  message_sequence INTEGER NOT NULL,
  PRIMARY KEY (conversation_id, user_id, message_sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE files (
  id              TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  message_id      TEXT NOT NULL,
  created_ms      INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX files_by_age ON files (organization_id, created_ms);
