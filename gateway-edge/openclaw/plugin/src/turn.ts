// A turn as the server sees it: working signals while it runs, and one ending.

import { boundedId } from "./message.ts";
import type { Cause, Frame } from "./protocol.ts";
import type { TurnNote } from "./store.ts";

export const WORKING_MS = 60_000;

/** How OpenClaw's work on a turn came out, should no reply have ended it. */
export type Outcome =
  | { kind: "done" }
  | { kind: "silent" }
  | { kind: "failed"; cause: Cause }
  /** OpenClaw will take the turn up later. */
  | { kind: "postponed" };

export class Turn {
  readonly note: TurnNote;
  /** OpenClaw has resumed it after a restart, or put it behind other work, so its sends name no message. */
  detached: boolean;
  /** The server has gone on to the next message, so it has an end for this one. */
  overtaken = false;
  readonly stop = new AbortController();
  readonly finished = Promise.withResolvers<void>();
  /** It has been answered or stopped. */
  ended = false;
  reacted = false;
  /** OpenClaw holds a reply that it will try to send again. */
  replyQueued = false;
  progressCount = 0;
  lastProgress?: Frame;

  constructor(note: TurnNote, detached: boolean) {
    this.note = note;
    this.detached = detached;
  }

  /** Gives the frame that tells the server of the outcome, if it needs one. */
  ending(outcome: Outcome): Frame | undefined {
    const { eventId, conversation, agentId } = this.note;
    const about = { event_id: eventId, channel_id: conversation };
    if (outcome.kind !== "failed") {
      if (this.lastProgress) return { ...this.lastProgress, progress: undefined };
      if (this.reacted) return undefined;
      if (outcome.kind === "silent") return { type: "turn.silent", ...about, agent_id: agentId, reason: "no_reply" };
    }
    return {
      type: "message.outbound",
      outbound_id: boundedId("turn-failed:", eventId),
      ...about,
      body: "The agent could not answer this message.",
      notice: "turn_failed",
      cause: outcome.kind === "failed" ? outcome.cause : "unknown",
    };
  }
}
