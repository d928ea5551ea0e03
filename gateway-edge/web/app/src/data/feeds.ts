import { useEffect, useState } from "react";
import { api } from "@/api/client";
import { Feed } from "./feed";

/** A conversation's main line, or one of its threads. */
export interface Address {
  organizationId: string;
  conversationId: string;
  threadId: string;
}

// Feeds that were left stay up to date, so that going back to one is instant.
const restingFeedsMax = 20;
const restingMessagesMax = 300;

const feeds = new Map<string, { feed: Feed; address: Address; shown: boolean }>();

export const keyOf = ({ conversationId, threadId }: Address) => `${conversationId}/${threadId}`;

function newFeed(address: Address) {
  const { threadId } = address;
  return new Feed(
    (page) => api.chat.listMessages({ ...address, ...page, topLevelOnly: !threadId }),
    (message) => message.threadId === threadId,
  );
}

/** The caller must be keyed by its address. */
export function useFeed({ organizationId, conversationId, threadId }: Address): Feed {
  const [address] = useState({ organizationId, conversationId, threadId });
  const [feed] = useState(() => feeds.get(keyOf(address))?.feed ?? newFeed(address));
  useEffect(() => {
    const key = keyOf(address);
    feeds.set(key, { feed, address, shown: true });
    return () => {
      feeds.delete(key);
      const { messages, newerToken, error } = feed.state;
      if (newerToken || error || messages.length > restingMessagesMax) return;
      feed.store.setState({ openedAt: "" });
      feeds.set(key, { feed, address, shown: false });
      const resting = [...feeds].filter(([, { shown }]) => !shown);
      for (const [oldest] of resting.slice(0, -restingFeedsMax)) feeds.delete(oldest);
    };
  }, [feed, address]);
  return feed;
}

export function forEachFeed(conversationId: string, visit: (feed: Feed) => void) {
  for (const [key, { feed, address, shown }] of feeds) {
    if (address.conversationId !== conversationId) continue;
    if (shown || feed.state.messages.length < restingMessagesMax) visit(feed);
    else feeds.delete(key);
  }
}

/** For when pushes may have been missed, or messages may have expired. */
export function catchUpFeeds() {
  for (const [key, { feed, shown }] of feeds) {
    if (shown) void feed.catchUp();
    else feeds.delete(key);
  }
}
