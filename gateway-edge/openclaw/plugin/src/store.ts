// An account's SQLite file. It is the queue that OpenClaw's ingress monitor drains, since OpenClaw keeps its
// own for bundled plugins, and it remembers how far each turn has come.

import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import type { ChannelIngressQueue } from "openclaw/plugin-sdk/channel-outbound";
import { CHANNEL } from "./manifest.ts";
import type { Frame } from "./protocol.ts";

type Payload = { version: 1; rawEvent: string };
type Queue = ChannelIngressQueue<Payload>;
type Reference = Parameters<Queue["complete"]>[0];

/** What outlasts a turn, for the tools and the sends that come after it. */
export type TurnNote = {
  eventId: string;
  conversation: string;
  agentId: string;
  sessionKey: string;
  projectId: string | null;
};

type Row = {
  id: string;
  lane: string;
  state: "pending" | "claimed" | "completed" | "failed";
  payload: string;
  received_at: number;
  updated_at: number;
  attempts: number;
  attempted_at: number | null;
  token: string;
  owner: string;
};

const SCHEMA = `
  PRAGMA busy_timeout = 5000;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS messages (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    lane TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    payload TEXT, -- Gone once OpenClaw has the message.
    received_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    attempted_at INTEGER,
    token TEXT,
    owner TEXT,
    agent TEXT,
    session TEXT,
    project TEXT,
    ended INTEGER NOT NULL DEFAULT 0,
    ending TEXT -- The frame that ends the turn, until the server is known to have it.
  ) STRICT;
  CREATE INDEX IF NOT EXISTS by_state ON messages (state, position);
  CREATE INDEX IF NOT EXISTS by_session ON messages (session, position);
  CREATE INDEX IF NOT EXISTS with_ending ON messages (id) WHERE ending IS NOT NULL;`;

const NOTE = "id AS eventId, lane AS conversation, agent AS agentId, session AS sessionKey, project AS projectId";

export class Store implements Queue {
  readonly #database: DatabaseSync;
  readonly #accountId: string;

  constructor(folder: string, accountId: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#accountId = accountId;
    this.#database = new DatabaseSync(join(folder, "messages.sqlite"));
    this.#database.exec(SCHEMA);
  }

  beginTurn({ eventId, agentId, sessionKey, projectId }: TurnNote): void {
    const sql = "UPDATE messages SET agent = ?, session = ?, project = ? WHERE id = ?";
    this.#change(sql, agentId, sessionKey, projectId, eventId);
  }

  endTurn(eventId: string, ending?: Frame): void {
    this.#change(
      "UPDATE messages SET ended = 1, ending = ? WHERE id = ?",
      ending ? JSON.stringify(ending) : null,
      eventId,
    );
  }

  knows(conversation: string): boolean {
    return this.#rows("SELECT 1 FROM messages WHERE lane = ? LIMIT 1", conversation).length > 0;
  }

  hasEnded(eventId: string): boolean {
    return this.#rows("SELECT 1 FROM messages WHERE id = ? AND ended", eventId).length > 0;
  }

  /** Gives the turns that OpenClaw took and that have no end. */
  openTurns(): TurnNote[] {
    return this.#rows(`SELECT ${NOTE} FROM messages WHERE state = 'completed' AND session NOT NULL AND NOT ended`);
  }

  latestTurn(sessionKey: string): TurnNote | undefined {
    const sql = `SELECT ${NOTE} FROM messages WHERE session = ? ORDER BY position DESC LIMIT 1`;
    return this.#rows<TurnNote>(sql, sessionKey)[0];
  }

  turn(eventId: string): TurnNote | undefined {
    return this.#rows<TurnNote>(`SELECT ${NOTE} FROM messages WHERE id = ? AND session NOT NULL`, eventId)[0];
  }

  /** Gives one turn's ending, or all of them. */
  endings(eventId?: string): Frame[] {
    const sql = "SELECT ending FROM messages WHERE ending IS NOT NULL";
    type Found = { ending: string };
    const rows = eventId ? this.#rows<Found>(`${sql} AND id = ?`, eventId) : this.#rows<Found>(sql);
    return rows.map((row) => JSON.parse(row.ending));
  }

  enqueue: Queue["enqueue"] = async (id, payload, { laneKey = "", receivedAt = Date.now() } = {}) => {
    const sql = "INSERT OR IGNORE INTO messages (id, lane, payload, received_at, updated_at) VALUES (?, ?, ?, ?, ?)";
    const added = this.#change(sql, id, laneKey, JSON.stringify(payload), receivedAt, receivedAt);
    const [row] = this.#rows<Row>("SELECT * FROM messages WHERE id = ?", id) as [Row];
    const record = this.#record(row);
    if (added) return { kind: "accepted", duplicate: false, record };
    switch (row.state) {
      case "completed":
        return { kind: row.state, duplicate: true, record: { ...record, completedAt: row.updated_at } };
      case "failed":
        return { kind: row.state, duplicate: true, record: { ...record, failedAt: row.updated_at, reason: "failed" } };
      case "claimed":
        return { kind: row.state, duplicate: true, record: this.#claimed(row) };
      default:
        return { kind: row.state, duplicate: true, record };
    }
  };

  // The order is that of arrival, whatever the clock does.
  listPending: Queue["listPending"] = async ({ limit = "all" } = {}) => {
    const sql = "SELECT * FROM messages WHERE state = 'pending' ORDER BY position LIMIT ?";
    return this.#rows<Row>(sql, limit === "all" ? -1 : limit).map((row) => this.#record(row));
  };

  listClaims: Queue["listClaims"] = async () =>
    this.#rows<Row>("SELECT * FROM messages WHERE state = 'claimed'").map((row) => this.#claimed(row));

  claimNext: Queue["claimNext"] = async ({ ownerId, blockedLaneKeys = [], candidateIds } = {}) => {
    const [next] = this.#rows<Row>(
      `SELECT id FROM messages WHERE state = 'pending' AND lane NOT IN (SELECT value FROM json_each(?1))
       AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2))) ORDER BY position LIMIT 1`,
      JSON.stringify([...blockedLaneKeys]),
      candidateIds ? JSON.stringify([...candidateIds]) : null,
    );
    return next ? this.claim(next.id, { ownerId }) : null;
  };

  claim: Queue["claim"] = async (id, { ownerId = String(process.pid) } = {}) => {
    const [row] = this.#rows<Row>(
      `UPDATE messages SET state = 'claimed', token = ?, owner = ?, updated_at = ?
       WHERE id = ? AND state = 'pending' RETURNING *`,
      randomUUID(),
      ownerId,
      Date.now(),
      id,
    );
    return row ? this.#claimed(row) : null;
  };

  refreshClaim: Queue["refreshClaim"] = async (claim, { refreshedAt } = {}) =>
    this.#move(claim, "state = 'claimed'", refreshedAt);

  complete: Queue["complete"] = async (claim, { completedAt } = {}) =>
    this.#move(claim, "state = 'completed', payload = NULL, token = NULL", completedAt);

  release: Queue["release"] = async (claim, { releasedAt, recordAttempt = true } = {}) => {
    const attempt = recordAttempt ? ", attempts = attempts + 1, attempted_at = ?1" : "";
    return this.#move(claim, `state = 'pending', token = NULL${attempt}`, releasedAt);
  };

  fail: Queue["fail"] = async (claim, { failedAt }) =>
    this.#move(claim, "state = 'failed', payload = NULL, token = NULL", failedAt);

  delete: Queue["delete"] = async (target) =>
    this.#change("DELETE FROM messages WHERE id = ?", typeof target === "string" ? target : target.id) > 0;

  recoverStaleClaims: Queue["recoverStaleClaims"] = async ({ staleMs = 0, now = Date.now(), shouldRecover } = {}) => {
    let recovered = 0;
    for (const held of await this.listClaims()) {
      if (now - held.claim.claimedAt < staleMs || (await shouldRecover?.(held)) === false) continue;
      if (await this.release(held, { releasedAt: now })) recovered++;
    }
    return recovered;
  };

  // A waiting message is never pruned.
  prune: Queue["prune"] = async ({ now = Date.now(), ...kept } = {}) => {
    const trim = (state: string, age = now, count = Number.MAX_SAFE_INTEGER) =>
      this.#change(
        `DELETE FROM messages WHERE state = ?1 AND (updated_at < ?2 OR position <=
         (SELECT position FROM messages WHERE state = ?1 ORDER BY position DESC LIMIT 1 OFFSET ?3))`,
        state,
        now - age,
        count,
      );
    const completed = trim("completed", kept.completedTtlMs, kept.completedMaxEntries);
    return completed + trim("failed", kept.failedTtlMs, kept.failedMaxEntries);
  };

  /** Changes an unfinished row in one statement. A claim that has lost its token changes nothing. */
  #move(target: Reference, changes: string, now = Date.now()): boolean {
    const [id, token] = typeof target === "string" ? [target, null] : [target.id, target.claim.token];
    const sql = `UPDATE messages SET updated_at = ?1, ${changes}
      WHERE id = ?2 AND state IN ('pending', 'claimed') AND (?3 IS NULL OR token = ?3)`;
    return this.#change(sql, now, id, token) > 0;
  }

  #record(row: Row) {
    return {
      id: row.id,
      channelId: CHANNEL,
      accountId: this.#accountId,
      queueName: CHANNEL,
      payload: JSON.parse(row.payload) as Payload,
      laneKey: row.lane,
      receivedAt: row.received_at,
      updatedAt: row.updated_at,
      attempts: row.attempts,
      lastAttemptAt: row.attempted_at ?? undefined,
    };
  }

  #claimed(row: Row) {
    return { ...this.#record(row), claim: { token: row.token, ownerId: row.owner, claimedAt: row.updated_at } };
  }

  #rows<T>(sql: string, ...values: SQLInputValue[]): T[] {
    return this.#database.prepare(sql).all(...values) as T[];
  }

  #change(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#database.prepare(sql).run(...values).changes);
  }
}
