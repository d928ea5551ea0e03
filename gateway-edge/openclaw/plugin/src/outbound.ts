// Where OpenClaw's durable queue of outgoing messages meets the socket.

import { randomUUID } from "node:crypto";
import { basename, dirname } from "node:path";
import {
  createMessageReceiptFromOutboundResults,
  defineChannelMessageAdapter,
} from "openclaw/plugin-sdk/channel-outbound";
import type { OpenClawConfig, ReplyPayload } from "openclaw/plugin-sdk/core";
import { PlatformMessageNotDispatchedError } from "openclaw/plugin-sdk/error-runtime";
import type { buildOutboundMediaLoadOptions } from "openclaw/plugin-sdk/media-runtime";
import type { Account } from "./account.ts";
import { ADDRESS_HINT, parseAddress } from "./address.ts";
import type { Attachment } from "./http.ts";
import { CHANNEL } from "./manifest.ts";
import type { Message } from "./message.ts";
import { ATTACHMENT_BYTES_MAX, describe, Refusal } from "./protocol.ts";
import { accountIdFor, liveAccount } from "./shared.ts";

type MediaAccess = NonNullable<Parameters<typeof buildOutboundMediaLoadOptions>[0]>;

/** What a send that is not a final reply carries through OpenClaw's queue: its author, and the turn it is part of. */
type Mark = { agentId?: string; eventId?: string };

export function marked(payload: ReplyPayload, mark: Mark): ReplyPayload {
  return { ...payload, channelData: { ...payload.channelData, [CHANNEL]: mark } };
}

export type Send = Pick<MediaAccess, "mediaAccess" | "mediaLocalRoots" | "mediaReadFile"> & {
  cfg: OpenClawConfig;
  to: string;
  text?: string;
  accountId?: string | null;
  replyToId?: string | null;
  payload?: ReplyPayload;
  mediaUrl?: string;
  deliveryQueueId?: string;
  deliveryPartIndex?: number;
  onPlatformSendDispatch?: () => Promise<void>;
  inDoubt?: boolean;
};

/** Decides whether a send is an answer, progress or a post, and whose. */
export function classify(account: Account, send: Send): Omit<Message, "id" | "text"> {
  const address = parseAddress(send.to);
  if (!address) {
    throw new Refusal({ type: "message.post.refused", reason: "invalid_post", detail: `name ${ADDRESS_HINT}` });
  }
  const mark = send.payload?.channelData?.[CHANNEL] as Mark | undefined;
  if (mark) return { ...address, ...mark, progress: true };
  const answered = send.replyToId ? account.store.turn(send.replyToId) : undefined;
  if (answered?.conversation === address.conversation && answered.agentId === address.agentId) {
    return { ...address, eventId: answered.eventId };
  }
  // OpenClaw queues the answer of a detached turn, but not its notice of resuming.
  const open = account.openTurn(address.conversation);
  if (open?.detached && open.note.agentId === address.agentId && !send.deliveryQueueId?.startsWith("cron")) {
    return { ...address, eventId: open.note.eventId, progress: !send.deliveryQueueId };
  }
  return address;
}

async function readFile(account: Account, url: string, access: MediaAccess): Promise<Attachment | undefined> {
  // These are large, and most replies have no file.
  const { loadWebMediaRaw } = await import("openclaw/plugin-sdk/web-media");
  const { buildOutboundMediaLoadOptions } = await import("openclaw/plugin-sdk/media-runtime");
  try {
    const options = buildOutboundMediaLoadOptions({ ...access, maxBytes: ATTACHMENT_BYTES_MAX });
    const { buffer, contentType, fileName } = await loadWebMediaRaw(url, options);
    return { name: fileName ?? basename(url), type: contentType, content: new Uint8Array(buffer) };
  } catch (error) {
    account.log.warn(`a file of the agent's cannot be sent: ${describe(error)}`);
    return undefined;
  }
}

async function transmit(send: Send) {
  const { payload, deliveryQueueId, deliveryPartIndex, mediaAccess, mediaLocalRoots, mediaReadFile } = send;
  const account = liveAccount(accountIdFor(send.cfg, send.accountId, send.to));
  const urls = new Set(
    [...(payload?.mediaUrls ?? []), payload?.mediaUrl ?? send.mediaUrl].filter((url) => url != null),
  );
  const { messageIds } = await account.send({
    ...classify(account, send),
    id: (deliveryQueueId ?? randomUUID()) + (deliveryPartIndex ? `.${deliveryPartIndex}` : ""),
    text: payload?.text ?? send.text ?? "",
    files: [...urls].map((url) => () => readFile(account, url, { mediaAccess, mediaLocalRoots, mediaReadFile })),
    inDoubt: send.inDoubt,
  });
  const results = messageIds.map((messageId) => ({ channel: CHANNEL, messageId }));
  return {
    channel: CHANNEL,
    messageId: messageIds[0] ?? "",
    receipt: createMessageReceiptFromOutboundResults({ results }),
  };
}

export async function send(context: Send) {
  const result = await transmit(context).catch((error: unknown) => {
    const final = error instanceof Refusal && error.final;
    // The server stores an id once, so a send that keeps its id is safe to repeat however far it came.
    if (!final && !context.deliveryQueueId) throw error;
    throw new PlatformMessageNotDispatchedError(describe(error), { cause: error, retryable: !final });
  });
  // Said any earlier, this would keep OpenClaw from trying again.
  await context.onPlatformSendDispatch?.();
  return result;
}

export const messageAdapter = defineChannelMessageAdapter({
  id: CHANNEL,
  send: { text: send, media: send, payload: send },
  durableFinal: {
    capabilities: {
      text: true,
      media: true,
      payload: true,
      replyTo: true,
      silent: true,
      messageSendingHooks: true,
      reconcileUnknownSend: true,
    },
    automaticUnknownSendReconciliation: true,
    reconcileUnknownSendKinds: { text: true, media: true, payload: true },
    // OpenClaw may drop a message that is reported as not sent, so what is missing is sent from here.
    reconcileUnknownSend: async ({ cfg, to, accountId, queueId, payloads: [payload], ...queued }) => {
      // OpenClaw checked the files when it queued the message, and these are its own copies.
      const copies = [...(payload?.mediaUrls ?? []), payload?.mediaUrl].filter((path) => path?.startsWith("/"));
      try {
        const sent = await transmit({
          cfg,
          to,
          accountId,
          payload,
          replyToId: queued.effectiveReplyToId ?? queued.replyToId,
          deliveryQueueId: queueId,
          mediaLocalRoots: copies.map((path = "") => dirname(path)).filter(isQueueFolder),
          inDoubt: true,
        });
        return { status: "sent", ...sent };
      } catch (error) {
        return { status: "unresolved", error: describe(error), retryable: !(error instanceof Refusal && error.final) };
      }
    },
  },
});

function isQueueFolder(folder: string): boolean {
  return basename(folder) === "delivery-queue-media";
}
