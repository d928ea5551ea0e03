import { useSyncExternalStore } from "react";
import type { Message } from "@/api/types";
import { paths } from "@/lib/paths";

// Below Tailwind's lg, an open thread takes the main line's place.
const wide = matchMedia("(min-width: 64rem)");

function onWidthChange(notify: () => void) {
  wide.addEventListener("change", notify);
  return () => wide.removeEventListener("change", notify);
}

export const useRoomForBoth = () => useSyncExternalStore(onWidthChange, () => wide.matches);

/** Whether the page shows a new message, or the strip that leads to its thread. */
export function isOnScreen(organizationId: string, { conversationId, threadId }: Message): boolean {
  if (location.pathname !== paths.conversation(organizationId, conversationId)) return false;
  const openThreadId = new URLSearchParams(location.search).get("thread");
  return wide.matches || !openThreadId || openThreadId === threadId;
}
