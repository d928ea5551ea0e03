-- Schedules, templates, events and tasks. What people wrote for them is not in this file.
CREATE TABLE work (
  id              TEXT NOT NULL UNIQUE,
  organization_id TEXT NOT NULL,
  kind            TEXT NOT NULL,
  status          INTEGER NOT NULL,
  creator_id      TEXT NOT NULL,
  assignee_id     TEXT NOT NULL,
  conversation_id TEXT NOT NULL,
  project_id      TEXT NOT NULL,
  from_ms         INTEGER NOT NULL, -- An event's span. For a task, both are its due time.
  until_ms        INTEGER NOT NULL,
  runs_on         TEXT, -- The Gateway of a task that has runs ahead or waiting.
  participants    TEXT NOT NULL,
  state           BLOB NOT NULL
) STRICT;
CREATE INDEX work_by_kind ON work (organization_id, kind, id);
CREATE INDEX work_by_status ON work (organization_id, kind, status);
CREATE INDEX work_by_end ON work (organization_id, until_ms) WHERE kind = 'event';
CREATE INDEX work_by_creator ON work (creator_id) WHERE kind = 'schedule';
CREATE INDEX work_by_gateway ON work (runs_on) WHERE runs_on IS NOT NULL;
