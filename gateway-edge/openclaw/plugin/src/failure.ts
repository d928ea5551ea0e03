// OpenClaw reports a failed turn only in words meant for its operator. They never reach the conversation.

import type { ReplyPayload } from "openclaw/plugin-sdk/core";
import type { Cause } from "./protocol.ts";

// The first match wins: a 429 about money is no rate limit, but OpenClaw's text for a bare 429 names both.
const CAUSES: [Cause, RegExp][] = [
  ["rate_limit", /HTTP 429 before replying/i],
  ["context_full", /context (overflow|limit|window|length)|prompt (is )?too (large|long)/i],
  ["ai_account", /billing|credit|balance|quota|payment|authenticat|unauthori|log.?in|sign.?in|\b40[123]\b/i],
  ["rate_limit", /rate.?limit|too many requests|\b429\b/i],
  ["setup", /missing api key|no api key|unknown model|model is unavailable|model.{0,40}not (found|configured)/i],
  ["busy", /queue is full|previous run|still (running|active)|is busy/i],
  ["temporary", /temporar|timed? ?out|overloaded|capacity|network|connection|unavailable|\b5\d\d\b/i],
];

// OpenClaw sends these two as if they were the agent's answer.
const STAND_INS = [/^⚠️ OpenClaw couldn't produce or deliver a reply\./, /^This message was not queued because/];

/** Gives the cause if the payload reports a failure, and nothing if it is the agent's own. */
export function failureCause({ isError, text = "" }: ReplyPayload): Cause | undefined {
  if (!isError && !STAND_INS.some((words) => words.test(text))) return undefined;
  return CAUSES.find(([, words]) => words.test(text))?.[0] ?? "unknown";
}

/** Whether OpenClaw is speaking for a model that used a tool and then said nothing. */
export function isExcuse({ text = "" }: ReplyPayload): boolean {
  return text.startsWith("The tool run finished, but no final summary");
}
