// Turns what an agent says into frames, and takes them to the server.

import { createHash } from "node:crypto";
import { type Attachment, type Credential, upload } from "./http.ts";
import type { Link } from "./link.ts";
import {
  ATTACHMENT_BYTES_MAX,
  ATTACHMENTS_MAX,
  type Frame,
  type Log,
  OUTBOUND_ID_MAX,
  PART_BYTES_MAX,
  PART_CHARACTERS_MAX,
  PARTS_MAX,
  Refusal,
} from "./protocol.ts";
import { split } from "./split.ts";

/** A reply if it has an eventId, and otherwise a post. */
export type Message = {
  /** Sending the same id again stores nothing new. */
  id: string;
  conversation: string;
  eventId?: string;
  agentId?: string;
  text: string;
  /** Each gives a file, or nothing if it cannot be read. */
  files?: (() => Promise<Attachment | undefined>)[];
  progress?: boolean;
  /** The server may already have some of its parts. */
  inDoubt?: boolean;
};

export type Sent = { messageIds: string[]; lastFrame?: Frame };

export type Route = { link: Link; credential: Credential; log: Log };

// Kept free in each part of a message with files, for their ids and the note about lost ones. The parts are
// therefore the same whatever becomes of the files.
const FILES_ROOM = { characters: 64, bytes: 1000 };

/** Gives the prefix and the id, or the id's hash if they would be longer than max. */
export function boundedId(prefix: string, id: string, max = OUTBOUND_ID_MAX): string {
  return prefix + (prefix.length + id.length <= max ? id : createHash("sha256").update(id).digest("hex"));
}

function baseId(message: Message): string {
  return boundedId("", message.id, OUTBOUND_ID_MAX - `:${PARTS_MAX}`.length);
}

export function partFrames(message: Message): Frame[] {
  const { conversation, eventId, agentId, progress } = message;
  const base = baseId(message);
  const frame = (part: number, parts: number, body: string): Frame => {
    const id = part === 1 ? base : `${base}:${part}`;
    const content = { channel_id: conversation, body, ...(parts > 1 && { reply_id: base, part, parts }) };
    return eventId
      ? { type: "message.outbound", outbound_id: id, event_id: eventId, ...content, ...(progress && { progress }) }
      : { type: "message.post", post_id: id, agent_id: agentId, ...content };
  };
  const room = message.files?.length ? FILES_ROOM : { characters: 0, bytes: 0 };
  // The mark is always counted, so that a message has the same parts when it is sent again without it.
  const envelope = Buffer.byteLength(JSON.stringify({ ...frame(PARTS_MAX, PARTS_MAX, ""), progress: true }));
  const bodies = split(message.text.toWellFormed(), {
    characters: PART_CHARACTERS_MAX - room.characters,
    bytes: PART_BYTES_MAX - envelope - room.bytes,
  });
  if (bodies.length > PARTS_MAX) {
    const detail = `the text needs ${bodies.length} parts, and the server takes ${PARTS_MAX}`;
    throw new Refusal({ type: "message.outbound.rejected", reason: "invalid_reply", detail });
  }
  return (bodies.length ? bodies : [""]).map((body, index, all) => frame(index + 1, all.length, body));
}

/** Sends the parts one at a time, and returns once each has its receipt. */
export async function deliver(route: Route, message: Message): Promise<Sent> {
  const frames = partFrames(message);
  const sent: Sent = { messageIds: [] };
  let { inDoubt } = message;
  let fileIds: string[] | undefined;
  for (const frame of frames) {
    const isLast = frame === frames.at(-1);
    // The last part is simply written again, since only its receipt shows that progress has become the answer.
    let messageId = inDoubt && !isLast ? await storedAs(route.link, frame) : undefined;
    if (!messageId) {
      inDoubt = false;
      fileIds ??= await uploadFiles(route, message);
      if (isLast) [messageId, sent.lastFrame] = await sendLast(route, frame, fileIds, message.files?.length ?? 0);
      else messageId = await sendPart(route.link, frame);
    }
    sent.messageIds.push(messageId);
  }
  return sent;
}

async function storedAs(link: Link, frame: Frame): Promise<string | undefined> {
  const result = await link.ask({ type: "message.outbound.status", outbound_id: frame.outbound_id ?? frame.post_id });
  return result.status === "sent" ? String(result.message_id) : undefined;
}

async function sendPart(link: Link, frame: Frame): Promise<string> {
  try {
    return String((await link.ask(frame)).message_id);
  } catch (error) {
    // An earlier attempt was stored, and its files fared otherwise.
    const stored = error instanceof Refusal && error.reason === "identity_conflict" && (await storedAs(link, frame));
    if (stored) return stored;
    throw error;
  }
}

async function sendLast(route: Route, last: Frame, fileIds: string[], count: number): Promise<[string, Frame]> {
  const frame: Frame = { ...last, ...(fileIds.length > 0 && { attachments: fileIds }) };
  const lost = count - fileIds.length;
  if (lost > 0) {
    const note = `(${lost} ${lost === 1 ? "file" : "files"} could not be delivered.)`;
    frame.body = last.body ? `${last.body}\n\n${note}` : note;
  }
  try {
    return [await sendPart(route.link, frame), frame];
  } catch (error) {
    if (!(error instanceof Refusal && error.aboutFiles && fileIds.length > 0)) throw error;
    route.log.warn(`the server refused the files (${error.reason}); the text goes without them`);
    return sendLast(route, last, [], count);
  }
}

async function uploadFiles({ link, credential, log }: Route, message: Message): Promise<string[]> {
  const place = {
    channel_id: message.conversation,
    outbound_id: baseId(message),
    ...(message.eventId && { event_id: message.eventId }),
  };
  const ids: string[] = [];
  for (const [index, read] of (message.files ?? []).entries()) {
    if (ids.length === ATTACHMENTS_MAX) break;
    const file = await read();
    if (!file || file.content.length > ATTACHMENT_BYTES_MAX) continue;
    await link.ready();
    const result = await upload(credential, { ...place, index: String(index) }, file);
    if ("id" in result) ids.push(result.id);
    else log.warn(`the server refused a file (${result.refused})`);
  }
  return ids;
}
