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
  project_ids     TEXT NOT NULL, -- A JSON array.
  PRIMARY KEY (organization_id, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX agents_by_connector ON agents (connector_id);
