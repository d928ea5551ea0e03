import clsx from "clsx";
import { BellOff, Pencil } from "lucide-react";
import { memo } from "react";
import { Link, useRoute } from "wouter";
import type { Conversation } from "@/api/types";
import { ConversationIcon } from "@/chat/ConversationIcon";
import { useReadingId } from "@/chat/useMarkRead";
import { useHasDraft } from "@/composer/drafts";
import { isChannel, useTitle } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { badgeOf, isMuted } from "./unread";

// The server stops counting at 100.
const capped = (n: number) => (n > 99 ? "99+" : n);

export const ConversationLink = memo(function ConversationLink({ conversation }: { conversation: Conversation }) {
  const href = paths.conversation(useWorkspace().organizationId, conversation.id);
  const [open] = useRoute(href);
  const reading = useReadingId((id) => id === conversation.id);
  const drafted = useHasDraft(conversation.id) && !open;
  const muted = isMuted(conversation);
  const badge = reading ? 0 : badgeOf(conversation);
  const unread = badge > 0 || (conversation.unreadCount > 0 && !reading && !muted);
  return (
    <Link
      href={href}
      aria-current={open ? "page" : undefined}
      data-conversation={unread ? "unread" : ""}
      className={clsx("nav-item", unread && "font-semibold text-ink")}
    >
      <ConversationIcon conversation={conversation} />
      <span className="flex-1 truncate">{useTitle(conversation)}</span>
      {drafted && <Pencil role="img" aria-label="has a draft" className="size-3.5 text-muted" />}
      {muted && <BellOff role="img" aria-label="muted" className="size-3.5 text-muted" />}
      {unread && isChannel(conversation) && conversation.unreadCount > badge && (
        <span className="min-w-3 text-center text-xs font-medium text-muted tabular-nums last:mr-1">
          {capped(conversation.unreadCount)}
          <span className="sr-only"> unread</span>
        </span>
      )}
      {badge > 0 && (
        <span className="count">
          {isChannel(conversation) && <span aria-hidden>@</span>}
          {capped(badge)}
          <span className="sr-only">{isChannel(conversation) ? " mentioning you" : " unread"}</span>
        </span>
      )}
    </Link>
  );
});
