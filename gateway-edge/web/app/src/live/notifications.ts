import { create } from "zustand";
import type { Message } from "@/api/types";
import { isOnScreen } from "@/chat/onScreen";
import { cache } from "@/data/cache";
import { conversationsQuery, formerNameQuery } from "@/data/queries";
import { hasAttention } from "@/lib/hooks";
import { paths } from "@/lib/paths";
import { plainText } from "@/markdown/parse";

const supported = "Notification" in window && "serviceWorker" in navigator;
const bodyLengthMax = 200;

export const useNotificationPermission = create<NotificationPermission | "unsupported">(() =>
  supported ? Notification.permission : "unsupported",
);

export async function askToNotify() {
  useNotificationPermission.setState(await Notification.requestPermission(), true);
}

const allowed = () => supported && Notification.permission === "granted";

// A long reply, and the same message in several tabs, make one notification.
const tagOf = (message: Message) => message.firstPartId || message.id;

/** Shows a notification, unless the person is looking at its place. Phones allow only a worker to. */
export async function notifyOf(organizationId: string, message: Message) {
  if (!allowed() || message.part > 1) return;
  if (hasAttention() && isOnScreen(organizationId, message)) return;
  const author =
    message.authorId && (await cache.fetchQuery(formerNameQuery(organizationId, message.authorId)).catch(() => ""));
  const channel = cache
    .getQueryData(conversationsQuery(organizationId).queryKey)
    ?.find(({ id }) => id === message.conversationId)?.name;
  const worker = await navigator.serviceWorker.ready;
  await worker.showNotification(`${author || "Holdfast"}${channel ? ` in #${channel}` : ""}`, {
    body: plainText(message.text).slice(0, bodyLengthMax) || message.files.map(({ name }) => name).join(", "),
    tag: tagOf(message),
    icon: "/icon-512.png",
    data: paths.message(organizationId, message),
  });
}

export function notifyOfInbox(organizationId: string, number: bigint) {
  if (!allowed() || (hasAttention() && location.pathname === paths.page(organizationId, "inbox"))) return;
  // If this fails, the inbox still has it.
  import("@/inbox/announce").then(({ announce }) => announce(organizationId, number)).catch(() => {});
}

export async function withdrawNotification(message: Message) {
  if (!allowed()) return;
  const worker = await navigator.serviceWorker.ready;
  for (const shown of await worker.getNotifications({ tag: tagOf(message) })) shown.close();
}
