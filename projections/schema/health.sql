CREATE TABLE gateway_health (
  organization_id TEXT NOT NULL,
  connector_id    TEXT NOT NULL,
  shown           INTEGER NOT NULL, -- As a HealthState.
  version         TEXT NOT NULL,    -- Its group in the fleet.
  outage_ms       INTEGER NOT NULL, -- The start of its open incident, or 0.
  silent_ms       INTEGER NOT NULL, -- While that is open: about when it was last heard.
  state           BLOB NOT NULL,
  PRIMARY KEY (organization_id, connector_id)
) STRICT;
CREATE INDEX gateway_health_offline ON gateway_health (outage_ms) WHERE outage_ms != 0;

CREATE TABLE incidents (
  id              TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  connector_id    TEXT NOT NULL,
  place           TEXT NOT NULL, -- Sorts by start.
  started_ms      INTEGER NOT NULL,
  closed_ms       INTEGER,
  incident        BLOB NOT NULL
) STRICT;
CREATE INDEX incidents_by_organization ON incidents (organization_id, place);
CREATE INDEX incidents_by_connector ON incidents (connector_id, place);

CREATE TABLE version_changes (
  connector_id TEXT NOT NULL,
  at_ms        INTEGER NOT NULL,
  change       BLOB NOT NULL,
  PRIMARY KEY (connector_id, at_ms)
) STRICT, WITHOUT ROWID;

CREATE TABLE watches (
  organization_id TEXT PRIMARY KEY,
  state           BLOB NOT NULL -- Without its outages and its webhook's secret.
) STRICT;

-- These three come from the lanes' and the Gateways' own records, and so outlast the messages.
CREATE TABLE agent_hours (
  agent_id       TEXT NOT NULL,
  hour           INTEGER NOT NULL, -- Since 1970.
  last_answer_ms INTEGER NOT NULL,
  figures        BLOB NOT NULL,
  PRIMARY KEY (agent_id, hour)
) STRICT, WITHOUT ROWID;
CREATE INDEX agent_hours_by_age ON agent_hours (hour);

CREATE TABLE failed_turns (
  delivery_id     TEXT NOT NULL UNIQUE,
  organization_id TEXT NOT NULL,
  agent_id        TEXT NOT NULL,
  at_ms           INTEGER NOT NULL,
  reason          INTEGER NOT NULL,
  cause           INTEGER NOT NULL,
  blamed          INTEGER NOT NULL,
  ended           BLOB NOT NULL
) STRICT;
CREATE INDEX failed_turns_by_agent ON failed_turns (agent_id, at_ms, reason, cause);
CREATE INDEX failed_turns_blamed ON failed_turns (organization_id, at_ms, agent_id) WHERE blamed;
CREATE INDEX failed_turns_by_age ON failed_turns (at_ms);

CREATE TABLE usages (
  delivery_id TEXT NOT NULL UNIQUE,
  agent_id    TEXT NOT NULL,
  at_ms       INTEGER NOT NULL,
  turn        BLOB NOT NULL
) STRICT;
CREATE INDEX usages_by_agent ON usages (agent_id, at_ms);
CREATE INDEX usages_by_age ON usages (at_ms);
