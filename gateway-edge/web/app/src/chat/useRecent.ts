import { useEffect } from "react";
import { useStore } from "zustand";
import type { Message } from "@/api/types";
import { everyThread, useFeed } from "@/data/feeds";
import { useWorkspace } from "@/data/workspace";

/** A conversation's newest messages with those in its threads, whose turns matter while they are closed too. */
export function useRecent(conversationId: string): Message[] {
  const { organizationId } = useWorkspace();
  const feed = useFeed({ organizationId, conversationId, threadId: everyThread });
  useEffect(() => {
    if (!feed.state.opening) void feed.open();
  }, [feed]);
  return useStore(feed.store, ({ messages }) => messages);
}
