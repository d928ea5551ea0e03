import { create } from "zustand";
import { api } from "@/api/client";
import { explain, isPassing, isSignedOut } from "@/api/errors";
import type { File } from "@/api/types";
import { forget, keysUnder, load, onChangeElsewhere, save } from "@/lib/storage";
import { type Address, forEachFeed } from "./feeds";

// A message is saved here before it is sent, and stays until the server has it. It keeps one client message
// id through reloads and in every tab, so the server stores it once.

export interface Unsent extends Address {
  clientMessageId: string;
  text: string;
  files: File[];
  writtenAt: number;
  /** Why the server will not take it. */
  refusal?: string;
}

interface Outbox {
  unsent: Unsent[];
  /** By conversation: why its oldest message has not gone out yet. */
  delays: Record<string, string | undefined>;
}

export const useOutbox = create<Outbox>(() => ({ unsent: [], delays: {} }));

const retryDelayMs = 5000;
const sending = new Set<string>();
let folder = "";
let retryTimer: number | undefined;

function reload() {
  const unsent = keysUnder(folder).flatMap((key) => load<Unsent>(key) ?? []);
  useOutbox.setState({ unsent: unsent.sort((a, b) => a.writtenAt - b.writtenAt) });
}

export function openOutbox(userId: string, signal: AbortSignal) {
  folder = `${userId}/unsent/`;
  reload();
  onChangeElsewhere(folder, reload, signal);
}

export function enqueue(address: Address, text: string, files: File[]) {
  const clientMessageId = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  const writtenAt = Math.max(Date.now(), (useOutbox.getState().unsent.at(-1)?.writtenAt ?? 0) + 1);
  resend({ ...address, clientMessageId, text, files, writtenAt });
}

export function resend(message: Unsent) {
  if (!save(folder + message.clientMessageId, { ...message, refusal: undefined })) {
    throw new Error("This browser has no room to keep the message until it is sent");
  }
  reload();
  flushOutbox();
}

export function discard({ clientMessageId }: Unsent) {
  forget(folder + clientMessageId);
  reload();
}

export function flushOutbox() {
  for (const { conversationId } of useOutbox.getState().unsent) void sendInOrder(conversationId);
}

async function sendInOrder(conversationId: string) {
  if (sending.has(conversationId)) return;
  sending.add(conversationId);
  const oldest = () =>
    useOutbox.getState().unsent.find((unsent) => unsent.conversationId === conversationId && !unsent.refusal);
  let delay: string | undefined;
  for (let next = oldest(); next && !delay; next = oldest()) delay = await send(next);
  sending.delete(conversationId);
  useOutbox.setState(({ delays }) => ({ delays: { ...delays, [conversationId]: delay } }));
  if (!delay) return;
  clearTimeout(retryTimer);
  retryTimer = window.setTimeout(flushOutbox, retryDelayMs);
}

/** Gives the reason if the message has to be tried again. */
async function send(unsent: Unsent): Promise<string | undefined> {
  try {
    const { message } = await api.chat.sendMessage({ ...unsent, fileIds: unsent.files.map(({ id }) => id) });
    if (message) forEachFeed(message.conversationId, (feed) => feed.add(message));
    discard(unsent);
  } catch (error) {
    const refusal = explain(error);
    if (isPassing(error) || isSignedOut(error) || !save(folder + unsent.clientMessageId, { ...unsent, refusal }))
      return refusal;
    reload();
  }
  return undefined;
}
