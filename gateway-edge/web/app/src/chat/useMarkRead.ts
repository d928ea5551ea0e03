import { useEffect, useState } from "react";
import { create } from "zustand";
import { api } from "@/api/client";
import type { Conversation } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { useAttention } from "@/lib/hooks";

/** The conversation whose newest messages the person is looking at. Its counts are about to be zero. */
export const useReadingId = create<string>(() => "");

export function useMarkRead(conversation: Conversation, atEnd: boolean) {
  const { organizationId } = useWorkspace();
  const reading = useAttention() && atEnd;

  useEffect(() => {
    if (!reading) return undefined;
    useReadingId.setState(conversation.id, true);
    return () => useReadingId.setState("", true);
  }, [reading, conversation.id]);

  useEffect(() => {
    // After a failure, the next change of the conversation tries again.
    if (reading && conversation.unreadCount > 0)
      api.chat.markRead({ organizationId, conversationId: conversation.id }).catch(() => {});
  }, [reading, organizationId, conversation]);
}

/** Where the "New messages" line goes: after what had been read on arrival, or when the person last looked away. */
export function useUnreadAfter({ unreadCount, readSequence }: Conversation, covered: boolean): bigint | undefined {
  const [after, setAfter] = useState(unreadCount > 0 ? readSequence : undefined);
  const away = !useAttention() || covered;
  if (away && unreadCount > 0 && after !== readSequence) setAfter(readSequence);
  return after;
}
