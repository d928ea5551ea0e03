// The connector protocol's names, limits and frames. The Go package gateway-edge/wire is their source.

export const PROTOCOL = "octopus-immutable-intents-v1";
export const HOST = "2026.9.7";
export const CONNECTOR_KIND = "holdfast-openclaw";
export const REQUIRED_CAPABILITIES = ["outbound-receipt", "durable-ingress"];
export const OPTIONAL_CAPABILITIES = [
  "turn-silence",
  "channel-history",
  "inbound-media",
  "log-book",
  "agent-work",
  "holdfast-connector",
] as const;

/** The last three are offered unasked. */
export type Capability = (typeof OPTIONAL_CAPABILITIES)[number] | "session-stats" | "machine-stats" | "agent-usage";

export const PART_CHARACTERS_MAX = 20_000;
export const PART_BYTES_MAX = 60_000;
export const PARTS_MAX = 1_000;
export const OUTBOUND_ID_MAX = 128;
export const ATTACHMENTS_MAX = 5;
export const ATTACHMENT_BYTES_MAX = 5 << 20;
const ID_BYTES_MAX = 1024; // Every part of a reply repeats the ids, and needs room for text.

export type Frame = { type: string; [field: string]: unknown };

export type Cause = "temporary" | "ai_account" | "rate_limit" | "setup" | "busy" | "context_full" | "unknown";

export type OfferedFile = { id: string; name: string; content_type: string; size: number };

/** A message for an agent. */
export type Offer = {
  event_id: string;
  channel_id: string;
  agent_id: string;
  body: string;
  sender: { id: string; name?: string; is_agent?: boolean; is_owner?: boolean };
  ts?: string;
  thread_id?: string;
  files?: OfferedFile[];
  project_id?: string;
  agent_channel_id?: string;
  automations_channel_id?: string;
  session_continuation?: boolean;
};

export type Log = Record<"info" | "warn" | "error", (message: string) => void>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

export function isOffer(frame: Frame): frame is Frame & Offer {
  const isId = (value: unknown) => isText(value) && Buffer.byteLength(value) <= ID_BYTES_MAX;
  const optionalText = (value: unknown) => value == null || typeof value === "string";
  const isFile = (file: unknown) => isRecord(file) && isText(file.id) && typeof file.name === "string";
  const { sender, files } = frame;
  return (
    [frame.event_id, frame.channel_id, frame.agent_id].every(isId) &&
    typeof frame.body === "string" &&
    isRecord(sender) &&
    isText(sender.id) &&
    [sender.name, frame.ts, frame.thread_id, frame.project_id].every(optionalText) &&
    [frame.agent_channel_id, frame.automations_channel_id].every(optionalText) &&
    (files == null || (Array.isArray(files) && files.every(isFile)))
  );
}

export function isDirect(conversation: string): boolean {
  return conversation.startsWith("dm_");
}

const REFUSAL_WORDS: Record<string, string> = {
  not_participant: "the agent takes no part in that conversation; someone must @mention it there once",
  ambiguous_agent: "several agents take part there, and the post names none",
  channel_unavailable: "there is no such conversation, or the agent may not write there",
  agent_posting_closed: "only people may write there",
  session_archived: "the conversation is archived",
  invalid_emoji: "a reaction must be one emoji",
  unavailable: "the agent has no access to that from this conversation",
  turned_off: "the channel's history is closed to agents",
  log_book_full: "the file is full; ask a person to shorten it",
  no_person: "only a person's message can ask for this",
  stale_turn: "the person's message is too old; ask them to write again",
  not_allowed: "the person who asked may not do that",
};

/** The server's no to a request. */
export class Refusal extends Error {
  readonly reason: string;

  constructor(answer: Frame) {
    const reason = isText(answer.reason) ? answer.reason : "unknown";
    const words = isText(answer.detail) ? answer.detail : REFUSAL_WORDS[reason];
    super(`Holdfast refused (${reason})${words ? `: ${words}` : ""}`);
    this.reason = reason;
  }

  /** Whether a send is given up at once. That includes what only a person can put right. */
  get final(): boolean {
    return [
      "invalid_reply",
      "invalid_post",
      "delivery_unknown",
      "channel_unavailable",
      "session_archived",
      "source_expired",
      "source_retention_expired",
      "agent_posting_closed",
      "identity_conflict",
      "unknown_agent",
      "not_participant",
      "ambiguous_agent",
    ].includes(this.reason);
  }

  get aboutFiles(): boolean {
    return ["too_many_attachments", "invalid_attachments", "attachments_unavailable"].includes(this.reason);
  }
}

export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { message, cause } = error;
  return cause instanceof Error && !message.includes(cause.message) ? `${message}: ${cause.message}` : message;
}
