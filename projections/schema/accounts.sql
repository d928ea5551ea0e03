CREATE TABLE accounts (
  email TEXT PRIMARY KEY,
  id    TEXT NOT NULL UNIQUE
) STRICT, WITHOUT ROWID;

CREATE TABLE identities (
  issuer  TEXT NOT NULL,
  subject TEXT NOT NULL,
  user_id TEXT NOT NULL,
  PRIMARY KEY (issuer, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX identities_by_user ON identities (user_id);
