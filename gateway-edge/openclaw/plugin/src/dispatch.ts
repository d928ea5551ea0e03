// Runs one message as an OpenClaw turn.

import { bindIngressLifecycleToReplyOptions } from "openclaw/plugin-sdk/channel-outbound";
import type { OpenClawConfig, PluginRuntime, ReplyPayload } from "openclaw/plugin-sdk/core";
import { PlatformMessageNotDispatchedError } from "openclaw/plugin-sdk/error-runtime";
import type { Account, Lifecycle } from "./account.ts";
import { formatAddress } from "./address.ts";
import { failureCause, isExcuse } from "./failure.ts";
import { download } from "./http.ts";
import { CHANNEL } from "./manifest.ts";
import { marked, send } from "./outbound.ts";
import { allowedCommand, chatKindOf, deniedTools } from "./privacy.ts";
import { instructions, projectContext } from "./prompt.ts";
import { type Cause, describe, type Offer } from "./protocol.ts";
import { readSession, reportSession, startsAfresh, untilIdle } from "./session.ts";
import type { Outcome, Turn } from "./turn.ts";

export type Dispatch = {
  runtime: PluginRuntime;
  cfg: OpenClawConfig;
  account: Account;
  turn: Turn;
  offer: Offer;
  lifecycle: Lifecycle;
  loadWarning(): string | undefined;
};

const FILE_BYTES_MAX = 100 << 20;

export async function dispatch(job: Dispatch): Promise<Outcome> {
  const { runtime, cfg, account, turn, lifecycle } = job;
  const { eventId, agentId, sessionKey } = turn.note;
  const to = formatAddress(turn.note);
  let cause: Cause | undefined;
  let ran = false;
  let failed = false;
  await untilIdle(() => readSession(cfg, turn.note), AbortSignal.any([turn.stop.signal, lifecycle.abortSignal]));
  const result = await runtime.channel.inbound.dispatch({
    cfg,
    channel: CHANNEL,
    accountId: account.id,
    route: { agentId, sessionKey },
    ctxPayload: await buildContext(job),
    replyOptions: {
      ...bindIngressLifecycleToReplyOptions(lifecycle),
      abortSignal: turn.stop.signal,
      sourceReplyDeliveryMode: "automatic",
      disableBlockStreaming: true,
      onAgentRunStart: () => {
        ran = true;
      },
      onAgentRunTerminalOutcome: (outcome) => {
        failed = outcome === "failed";
      },
    },
    delivery: {
      preparePayload: (payload, { kind }) => {
        const reported = failureCause(payload);
        if (kind === "final") cause ??= reported;
        if (reported || (turn.reacted && isExcuse(payload))) return null;
        payload.replyToId = eventId; // Whatever message the model named.
        return payload;
      },
      // With a thread, OpenClaw would demand a capability for it. The server threads the reply by itself.
      durable: (payload) => !isNotice(payload) && { to, replyToId: eventId, replyToMode: "all", threadId: null },
      // Notices go as progress, and so keep the turn open. So does a message with files, which OpenClaw sends
      // ahead of the turn's end and outside its queue. It queues that one only if it is told that nothing left.
      deliver: async (payload) => {
        await account.link.ready().catch((cause: unknown) => {
          throw new PlatformMessageNotDispatchedError(describe(cause), { cause });
        });
        const { receipt } = await send({ cfg, accountId: account.id, to, payload: marked(payload, { eventId }) });
        return { receipt, visibleReplySent: true };
      },
      onError: (error, { kind }) => {
        if (kind !== "tool") cause ??= "temporary";
        account.log.warn(`a reply to ${eventId} was not sent: ${describe(error)}`);
      },
    },
  });
  if (!result.dispatched) throw new Error(`OpenClaw did not take the message (${result.admission.kind})`);
  const { deferredToActiveRun, deliberateSilentTerminalReply } = result.dispatchResult;
  if (deferredToActiveRun) return { kind: "postponed" };
  reportSession(account.link, turn.note, readSession(cfg, turn.note), ran && !failed);
  // A model that has already reacted, or used the message tool, may have nothing left to say.
  const spoke = turn.reacted || turn.lastProgress !== undefined;
  if (failed || (cause && !(spoke && cause === "unknown"))) return { kind: "failed", cause: cause ?? "unknown" };
  return { kind: deliberateSilentTerminalReply ? "silent" : "done" };
}

function isNotice(payload: ReplyPayload): boolean {
  return Boolean(payload.isStatusNotice || payload.isCompactionNotice || payload.isFallbackNotice);
}

async function buildContext(job: Dispatch) {
  const { runtime, cfg, account, turn, offer } = job;
  const { eventId: messageId, agentId, sessionKey } = turn.note;
  const { inbound } = runtime.channel;
  const accountId = account.id;
  const kind = chatKindOf(offer);
  const conversation = { kind, id: offer.channel_id };
  const command = allowedCommand(offer);
  const text = command ?? offer.body;
  const fresh = !command && startsAfresh(cfg, kind, readSession(cfg, turn.note));
  const notes = fresh ? await projectContext(account.link, offer) : undefined;
  const { media, missing } = await fetchFiles(job);
  const guidance = [...instructions(account.link, offer), command ? undefined : job.loadWarning()];
  // The server has already decided who may wake the agent.
  const channelIngress = await inbound.ingress.resolveStable({
    channelId: CHANNEL,
    accountId,
    cfg,
    subject: { stableId: offer.sender.id },
    conversation,
    contextBinding: { agentId, sessionKey, messageId, inboundEventKind: "user_request" },
    dmPolicy: "open",
    groupPolicy: "open",
    allowFrom: ["*"],
  });
  // OpenClaw lets an agent stay silent only if it was not addressed: here, in a thread or among agents.
  const addressed = kind !== "channel" || (!offer.sender.is_agent && /[@＠]/.test(offer.body));
  return inbound.buildContext({
    channel: CHANNEL,
    accountId,
    channelIngress,
    messageId,
    timestamp: Date.parse(offer.ts ?? "") || undefined,
    from: `${CHANNEL}:${kind}:${offer.channel_id}`,
    sender: { id: offer.sender.id, name: offer.sender.name ?? undefined, isBot: offer.sender.is_agent },
    conversation,
    route: { agentId, accountId, routeSessionKey: sessionKey },
    reply: { to: formatAddress(turn.note) },
    message: { rawBody: text, commandBody: text, bodyForAgent: [notes, text, ...missing].filter(Boolean).join("\n\n") },
    media,
    supplemental: { groupSystemPrompt: guidance.filter(Boolean).join("\n") },
    access: {
      commands: { authorized: command !== undefined },
      mentions: { canDetectMention: true, wasMentioned: addressed },
      // That tool waits for an answer, which the server holds back until the turn ends.
      toolPolicy: { deny: [...deniedTools(kind), "ask_user"] },
    },
    // Anything else that starts with a slash, such as a path, is text for the agent.
    extra: command ? undefined : { CommandInterpretationSuppressed: true },
  });
}

/** A file that cannot be had costs the agent only that file, and it is told so. */
async function fetchFiles({ runtime, account, offer }: Dispatch) {
  const media: { path: string; contentType?: string; fileName: string }[] = [];
  const missing: string[] = [];
  for (const { id, name, content_type: type, size } of offer.files ?? []) {
    try {
      if (size > FILE_BYTES_MAX) throw new Error(`it is over ${FILE_BYTES_MAX >> 20} MiB`);
      await account.link.ready();
      const content = await download(account.credential, offer.event_id, id);
      const saved = await runtime.channel.media.saveMediaBuffer(content, type, "inbound", FILE_BYTES_MAX, name);
      media.push({ path: saved.path, contentType: saved.contentType, fileName: name });
    } catch (error) {
      account.log.warn(`file ${id} was not fetched: ${describe(error)}`);
      missing.push(`[The attached file ${JSON.stringify(name)} could not be fetched: ${describe(error)}.]`);
    }
  }
  return { media, missing };
}
