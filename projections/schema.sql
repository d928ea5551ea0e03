-- Any change here makes every node rebuild its file from the journal.

CREATE TABLE progress (
  epoch    TEXT NOT NULL,
  position INTEGER NOT NULL
) STRICT;

CREATE TABLE actors (
  address     TEXT PRIMARY KEY,
  version     INTEGER NOT NULL,
  deadline_ms INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX actors_by_deadline ON actors (deadline_ms) WHERE deadline_ms IS NOT NULL;

CREATE TABLE accounts (
  email TEXT PRIMARY KEY,
  id    TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE members (
  user_id         TEXT NOT NULL,
  organization_id TEXT NOT NULL,
  PRIMARY KEY (user_id, organization_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_organization ON members (organization_id);

CREATE TABLE connectors (
  organization_id TEXT NOT NULL,
  id              TEXT NOT NULL,
  name            TEXT NOT NULL,
  owner_id        TEXT NOT NULL,
  revoked         INTEGER NOT NULL,
  setup_code_hash BLOB,
  connection      INTEGER, -- The open socket.
  state           BLOB NOT NULL,
  PRIMARY KEY (organization_id, id)
) STRICT;
CREATE INDEX connectors_by_setup_code ON connectors (setup_code_hash) WHERE setup_code_hash IS NOT NULL;
CREATE INDEX connectors_open ON connectors (connection) WHERE connection IS NOT NULL;

-- Agents stay after their Gateway drops them, since history names them.
CREATE TABLE agents (
  organization_id TEXT NOT NULL,
  id              TEXT NOT NULL,
  connector_id    TEXT NOT NULL,
  local_id        TEXT NOT NULL,
  name            TEXT NOT NULL,
  announced       INTEGER NOT NULL,
  scope           INTEGER NOT NULL,
  PRIMARY KEY (organization_id, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX agents_by_connector ON agents (connector_id);

CREATE TABLE conversations (
  id              TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  folded_name     TEXT, -- Of a channel.
  state           BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX channels_by_name ON conversations (organization_id, folded_name) WHERE folded_name IS NOT NULL;

CREATE TABLE readers (
  organization_id TEXT NOT NULL,
  user_id         TEXT NOT NULL, -- Empty for every member.
  conversation_id TEXT NOT NULL,
  PRIMARY KEY (organization_id, user_id, conversation_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE thread_agents (
  thread_id TEXT NOT NULL,
  agent_id  TEXT NOT NULL,
  PRIMARY KEY (thread_id, agent_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE messages (
  sequence        INTEGER PRIMARY KEY, -- Of its text in the journal.
  id              TEXT NOT NULL,
  id_key          INTEGER NOT NULL,
  conversation_id TEXT NOT NULL,
  created_ms      INTEGER NOT NULL,
  stored          BLOB NOT NULL,
  text            TEXT NOT NULL
) STRICT;
-- Ids are random, so each one touches another page of their index. A checksum makes it a third the size.
CREATE INDEX messages_by_id ON messages (id_key);
CREATE INDEX messages_by_conversation ON messages (conversation_id);

CREATE TABLE deliveries (
  message_sequence INTEGER NOT NULL,
  ordinal          INTEGER NOT NULL,
  queued_sequence  INTEGER NOT NULL,
  open_in_lane     TEXT, -- The lane's address, until the delivery ends.
  timeline         BLOB NOT NULL,
  PRIMARY KEY (message_sequence, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_open ON deliveries (open_in_lane, queued_sequence) WHERE open_in_lane IS NOT NULL;
