CREATE TABLE conversations (
  id              TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  channel_key     TEXT, -- A channel's project and folded name.
  state           BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX conversations_by_organization ON conversations (organization_id, channel_key);

CREATE TABLE readers (
  organization_id TEXT NOT NULL,
  reader_id       TEXT NOT NULL, -- A person, a project, or empty for every member.
  conversation_id TEXT NOT NULL,
  PRIMARY KEY (organization_id, reader_id, conversation_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE inboxes (
  conversation_id TEXT NOT NULL,
  user_id         TEXT NOT NULL,
  read_sequence   INTEGER NOT NULL,
  level           INTEGER NOT NULL,
  PRIMARY KEY (conversation_id, user_id)
) STRICT, WITHOUT ROWID;
