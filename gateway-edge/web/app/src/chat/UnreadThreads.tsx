import { MessagesSquare, X } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { Link } from "wouter";
import { create } from "zustand";
import { api } from "@/api/client";
import type { Conversation, Message } from "@/api/types";
import { useName, useWorkspace } from "@/data/workspace";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";
import { IconButton } from "@/ui/Button";

// A conversation has one read mark, which also passes the replies in its threads. Those are remembered here
// as it does, so that none is counted in the sidebar and then nowhere to be found.

type Reply = Pick<Message, "id" | "conversationId" | "threadId" | "authorId" | "sequence">;

/** Each thread's first unseen reply, and the sequence up to which each conversation has been looked through. */
const useUnseen = create<{ replies: Reply[]; checked: Record<string, bigint> }>(() => ({ replies: [], checked: {} }));

function drop(seen: (reply: Reply) => boolean) {
  useUnseen.setState(({ replies }) => ({ replies: replies.filter((reply) => !seen(reply)) }));
}

async function collect(
  organizationId: string,
  userId: string,
  { id: conversationId, readSequence, unreadCount }: Conversation,
) {
  const { messages } = await api.chat.listMessages({ organizationId, conversationId, pageSize: unreadCount + 20 });
  useUnseen.setState(({ replies, checked }) => {
    const all = [...replies];
    const unread = messages.filter(({ authorId, removed }) => authorId !== userId && !removed).slice(-unreadCount);
    for (const { id, threadId, authorId, sequence } of unread) {
      const fresh = sequence > readSequence && sequence > (checked[conversationId] ?? 0n);
      if (threadId && fresh && !all.some((reply) => reply.threadId === threadId))
        all.push({ id, conversationId, threadId, authorId, sequence });
    }
    return { replies: all, checked: { ...checked, [conversationId]: messages.at(-1)?.sequence ?? 0n } };
  });
}

/** Looks for replies when the main line's `messages` do not explain the unread count. */
export function useCollectReplies(conversation: Conversation, messages: Message[], enabled: boolean) {
  const { organizationId, userId } = useWorkspace();
  const look = useEffectEvent((conversation: Conversation) => {
    const shown = messages.filter(
      ({ sequence, authorId, part }) => sequence > conversation.readSequence && authorId !== userId && part <= 1,
    );
    if (conversation.unreadCount > shown.length) collect(organizationId, userId, conversation).catch(() => {});
  });
  useEffect(() => (enabled ? look(conversation) : undefined), [conversation, enabled]);
}

export function UnreadThreads({ conversationId, openThreadId }: { conversationId: string; openThreadId: string }) {
  const { organizationId } = useWorkspace();
  const here = useUnseen(({ replies }) => replies).filter((reply) => reply.conversationId === conversationId);
  const [first, ...rest] = here.filter(({ threadId }) => threadId !== openThreadId);
  const author = useName(first?.authorId ?? "");
  const seen = here.some(({ threadId }) => threadId === openThreadId);
  useEffect(() => (seen ? drop(({ threadId }) => threadId === openThreadId) : undefined), [seen, openThreadId]);
  if (!first) return null;
  return (
    <div className="flex items-center gap-2 bg-accent-soft py-0.5 pr-2.5 pl-3 text-link md:pl-5">
      <Link href={paths.message(organizationId, first)} className="link flex min-w-0 flex-1 items-center gap-2 py-1">
        <MessagesSquare />
        <span className="truncate">
          <bdi>{author}</bdi> replied in a thread
          {rest.length > 0 && `, and there is news in ${count(rest.length, "other")}`}
        </span>
      </Link>
      <IconButton icon={X} label="Dismiss" onClick={() => drop((reply) => reply.conversationId === conversationId)} />
    </div>
  );
}
