import { Chip, type Message, MessageKind } from "@/api/types";
import type { Unsent } from "@/data/outbox";
import { isOpen } from "@/delivery/standing";
import { msOf } from "@/lib/format";
import { joinTexts } from "@/markdown/seams";

export interface MessageRow {
  key: string;
  /** For a long reply, its first part with the text and files of all. */
  message: Message;
  /** The ids of the messages that it is made of. */
  ids: string[];
  startsDay: boolean;
  /** It is the first that the person has not read. */
  startsUnread: boolean;
  /** It follows its author's last message closely, and needs no name. */
  continues: boolean;
  /** An earlier message in the conversation is still waiting for an answer. */
  queued: boolean;
  /** The worst that has befallen a message in its thread. */
  threadChip: Chip | undefined;
  /** What it answers, if that is held and is not plain from the order. */
  question: Message | undefined;
}

export interface UnsentRow {
  key: string;
  unsent: Unsent;
  continues: boolean;
}

export type Row = MessageRow | UnsentRow;

const runGapMaxMs = 5 * 60_000;

function joinParts(messages: Message[]) {
  const wholes = new Map<string, { message: Message; ids: string[]; texts: string[] }>();
  for (const part of messages) {
    const key = part.firstPartId || part.id;
    const whole = wholes.get(key);
    if (!whole) {
      wholes.set(key, { message: part, ids: [part.id], texts: [part.text] });
      continue;
    }
    whole.message = { ...whole.message, files: [...whole.message.files, ...part.files] };
    whole.ids.push(part.id);
    whole.texts.push(part.text);
  }
  for (const { message, texts } of wholes.values()) if (texts.length > 1) message.text = joinTexts(texts);
  return wholes;
}

function follows(previous: Message | undefined, authorId: string, atMs: number): boolean {
  return previous?.authorId === authorId && !previous.removed && atMs - msOf(previous.createdAt) < runGapMaxMs;
}

function troubleByThread(messages: Message[]) {
  const mildestFirst = [Chip.RETRYING, Chip.OFFLINE, Chip.FAILED];
  const troubled = mildestFirst.flatMap((chip) =>
    messages.filter((message) => message.chip === chip && !message.removed),
  );
  return new Map(troubled.map(({ threadId, chip }) => [threadId, chip]));
}

/**
 * `unreadAfter` is the last sequence that `userId` had read, or nothing if they had read all.
 * `elsewhere` has messages from the rest of the conversation, oldest first.
 */
export function toRows(
  messages: Message[],
  userId: string,
  unreadAfter: bigint | undefined,
  elsewhere: Message[] = [],
): MessageRow[] {
  const trouble = troubleByThread(elsewhere);
  const ahead = elsewhere.find(({ deliveries }) => deliveries.some(isOpen));
  const wholes = joinParts(messages);
  let previous: Message | undefined;
  let lastAskedId = "";
  let dayEndMs = 0;
  let marked = false;
  let queued = false;
  return [...wholes].map(([key, { message, ids }]) => {
    const atMs = msOf(message.createdAt);
    const startsDay = atMs >= dayEndMs;
    const startsUnread =
      !marked && unreadAfter !== undefined && message.sequence > unreadAfter && message.authorId !== userId;
    const question =
      message.replyToMessageId === lastAskedId ? undefined : wholes.get(message.replyToMessageId)?.message;
    const continues =
      !startsDay &&
      !startsUnread &&
      !question &&
      previous?.threadId === message.threadId &&
      follows(previous, message.authorId, atMs);
    queued ||= ahead !== undefined && ahead.sequence < message.sequence;
    const row = {
      key,
      message,
      ids,
      startsDay,
      startsUnread,
      continues,
      queued: queued && message.deliveries.length > 0,
      threadChip: trouble.get(message.id),
      question,
    };
    previous = message;
    if (startsDay) dayEndMs = new Date(atMs).setHours(24, 0, 0, 0);
    marked ||= startsUnread;
    queued ||= message.deliveries.some(isOpen);
    lastAskedId = message.kind === MessageKind.PERSON ? message.id : message.replyToMessageId || lastAskedId;
    return row;
  });
}

/** Adds what is not stored yet. A message whose push came before its answer is not shown twice. */
export function withUnsent(rows: MessageRow[], waiting: Unsent[], userId: string): Row[] {
  const isStored = (unsent: Unsent) =>
    rows.findLast(({ message }) => message.clientMessageId === unsent.clientMessageId);
  const added = waiting
    .filter((unsent) => !isStored(unsent))
    .map((unsent, index) => ({
      key: unsent.clientMessageId,
      unsent,
      continues: index > 0 || follows(rows.at(-1)?.message, userId, unsent.writtenAt),
    }));
  return [...rows, ...added];
}
