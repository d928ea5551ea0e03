CREATE TABLE organizations (
  id    TEXT PRIMARY KEY,
  state BLOB NOT NULL
) STRICT;

CREATE TABLE members (
  user_id         TEXT NOT NULL,
  organization_id TEXT NOT NULL,
  PRIMARY KEY (user_id, organization_id)
) STRICT, WITHOUT ROWID;
