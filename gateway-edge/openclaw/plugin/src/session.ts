// What OpenClaw's record of a session says about it.

import timers from "node:timers/promises";
import type { OpenClawConfig } from "openclaw/plugin-sdk/core";
import {
  evaluateSessionFreshness,
  getSessionEntry,
  resolveChannelResetConfig,
  resolveSessionResetPolicy,
  resolveStorePath,
} from "openclaw/plugin-sdk/session-store-runtime";
import type { Link } from "./link.ts";
import { CHANNEL } from "./manifest.ts";
import type { ChatKind } from "./privacy.ts";
import type { TurnNote } from "./store.ts";
import type { Outcome, Turn } from "./turn.ts";

export type Session = NonNullable<ReturnType<typeof getSessionEntry>>;

const WATCH_MS = 1_000;
const BUSY_WAIT_MS = 240_000; // OpenClaw takes back a message that it has not been given after 300 s.
// After a crash, OpenClaw sends a finished reply only when its 60 s lease on that send has run out.
const PATIENCE_MS = 100_000;

export function readSession(cfg: OpenClawConfig, { agentId, sessionKey }: TurnNote): Session | undefined {
  const storePath = resolveStorePath(cfg.session?.store, { agentId });
  return getSessionEntry({ agentId, sessionKey, storePath, readConsistency: "latest" });
}

/** Whether the next turn begins with no memory of earlier ones. A reset keeps the id but clears the count. */
export function startsAfresh(cfg: OpenClawConfig, kind: ChatKind, session?: Session): boolean {
  if (!session || !(session.totalTokens || session.contextTokens)) return true;
  const policy = resolveSessionResetPolicy({
    sessionCfg: cfg.session,
    resetType: kind === "direct" ? "direct" : "group",
    resetOverride: resolveChannelResetConfig({ sessionCfg: cfg.session, channel: CHANNEL }),
  });
  return !evaluateSessionFreshness({ ...session, now: Date.now(), policy }).fresh;
}

function within(value: number | undefined, min: number, max: number): number | undefined {
  return value !== undefined && value >= min && value <= max ? value : undefined;
}

function count(value: number | undefined, min: number, max: number): number | undefined {
  return within(value && Math.round(value), min, max);
}

/** Tells the server how full the session is and, if a model answered, what the turn used. */
export function reportSession(link: Link, note: TurnNote, session: Session | undefined, usedModel: boolean): void {
  if (!session) return;
  const about = { event_id: note.eventId, agent_id: note.agentId };
  if (link.offers("session-stats")) {
    const budget = session.contextBudgetStatus;
    const used = session.totalTokensFresh === false ? budget?.estimatedPromptTokens : session.totalTokens;
    link.tell({
      type: "session.stats",
      ...about,
      context_used_tokens: count(used, 0, 1e8) ?? null,
      context_window_tokens: count(session.contextTokens ?? budget?.contextTokenBudget, 1, 1e8) ?? null,
      compactions: count(session.compactionCount, 0, 1e6) ?? 0,
    });
  }
  if (usedModel && link.offers("agent-usage")) {
    const cost = within(session.estimatedCostUsd, 0, 10_000) ?? null;
    link.tell({
      type: "agent.usage",
      ...about,
      provider: session.modelProvider?.slice(0, 128) || null,
      model: session.model?.slice(0, 128) || null,
      input_tokens: count(session.inputTokens, 0, 1e9) ?? 0,
      output_tokens: count(session.outputTokens, 0, 1e9) ?? 0,
      cache_read_tokens: count(session.cacheRead, 0, 1e9) ?? 0,
      cache_write_tokens: count(session.cacheWrite, 0, 1e9) ?? 0,
      cost_usd: cost,
      cost_source: cost === null ? null : "estimate",
    });
  }
}

function isRunning(session?: Session): boolean {
  return session?.status === "running" && !session.abortedLastRun;
}

/** Waits out other work in the session, such as a sub-agent's report, which would be mistaken for the answer. */
export async function untilIdle(read: () => Session | undefined, signal: AbortSignal): Promise<void> {
  for (let waitedMs = 0; waitedMs < BUSY_WAIT_MS && isRunning(read()); waitedMs += WATCH_MS) {
    await timers.setTimeout(WATCH_MS, undefined, { signal });
  }
}

/** OpenClaw resumes an interrupted or deferred turn by itself, and tells nobody if it gives up. */
export async function watchDetached(
  turn: Turn,
  read: () => Session | undefined,
  signal: AbortSignal,
): Promise<Outcome> {
  for (let idleMs = 0; idleMs < PATIENCE_MS; ) {
    await timers.setTimeout(WATCH_MS, undefined, { signal }).catch(() => {});
    if (signal.aborted) return { kind: "postponed" };
    const session = read();
    const running = isRunning(session);
    if ((turn.ended && !running) || (turn.overtaken && session?.status !== "running")) return { kind: "done" };
    idleMs = running ? 0 : idleMs + WATCH_MS;
  }
  // The first progress is OpenClaw's own notice that it is resuming, which answers nothing.
  return turn.progressCount > 1 && read()?.status === "done"
    ? { kind: "done" }
    : { kind: "failed", cause: "temporary" };
}
