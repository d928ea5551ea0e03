import { type Conversation, NotificationLevel } from "@/api/types";
import { isChannel } from "@/data/conversations";

export const isMuted = ({ notificationLevel }: Conversation) => notificationLevel === NotificationLevel.NONE;

/** How many messages are meant for the person: their mentions, and all in a direct conversation. */
export function badgeOf(conversation: Conversation): number {
  if (conversation.archived) return 0;
  return isChannel(conversation) || isMuted(conversation) ? conversation.mentionCount : conversation.unreadCount;
}
