// OpenClaw takes everyone who talks to an agent for the same person. These rules keep people apart with no help
// from the Gateway's settings.

import { buildAgentSessionKey } from "openclaw/plugin-sdk/routing";
import { CHANNEL } from "./manifest.ts";
import { isDirect, type Offer } from "./protocol.ts";

export type ChatKind = "direct" | "group" | "channel";

/** They read or drive other sessions. The owner does without them too, or could read everyone's messages. */
const SESSION_TOOLS = [
  "sessions",
  "sessions_list",
  "sessions_history",
  "sessions_search",
  "sessions_send",
  "conversations_list",
  "conversations_send",
  "conversations_turn",
];

const MEMORY_TOOLS = ["memory_search", "memory_get"];

/** OpenClaw recalls among all "direct" sessions, and never into or out of a "group". */
export function chatKind(conversation: string, withOwner: boolean): ChatKind {
  if (!isDirect(conversation)) return "channel";
  return withOwner ? "direct" : "group";
}

export function chatKindOf({ channel_id, sender }: Offer): ChatKind {
  return chatKind(channel_id, sender.is_owner === true && sender.is_agent !== true);
}

export function sessionKey(accountId: string, agentId: string, kind: ChatKind, conversation: string): string {
  const peer = { kind, id: conversation };
  return buildAgentSessionKey({ agentId, channel: CHANNEL, accountId, peer, dmScope: "per-account-channel-peer" });
}

export function deniedTools(kind: ChatKind): string[] {
  return kind === "direct" ? [...SESSION_TOOLS] : [...SESSION_TOOLS, ...MEMORY_TOOLS];
}

/** Catches the runs that no message starts, such as a resumed turn, which get no policy from the plugin. */
export function isDenied(tool: string, session = ""): boolean {
  const [, , channel, ...rest] = session.split(":");
  return channel === CHANNEL && deniedTools(rest.at(1) === "direct" ? "direct" : "group").includes(tool);
}

/** Gives the command that a person may run on their own session. With any argument, others could ride along. */
export function allowedCommand({ channel_id, sender, body }: Offer): string | undefined {
  if (!isDirect(channel_id) || sender.is_agent) return undefined;
  const command = body.trim().toLowerCase().replace(/\s+/g, " ");
  return /^\/(new|compact|active-memory( (on|off|status))?)$/.test(command) ? command : undefined;
}
