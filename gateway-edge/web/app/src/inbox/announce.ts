import { cache } from "@/data/cache";
import { formerNameQuery } from "@/data/queries";
import { inboxApi } from "@/data/work";
import { describe } from "./describe";

/** Shows a new entry of the inbox as a notification of the system. */
export async function announce(organizationId: string, number: bigint) {
  const { notifications } = await inboxApi.listNotifications({ organizationId });
  const entry = notifications.find((listed) => listed.number === number);
  if (!entry || entry.read) return;
  const by = entry.byId && (await cache.fetchQuery(formerNameQuery(organizationId, entry.byId)));
  const { words, href } = describe(organizationId, entry, by);
  const worker = await navigator.serviceWorker.ready;
  await worker.showNotification(entry.title, {
    body: words,
    tag: `${organizationId} ${number}`,
    icon: "/icon-512.png",
    data: href,
  });
}
