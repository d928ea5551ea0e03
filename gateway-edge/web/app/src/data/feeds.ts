import { useEffect, useState } from "react";
import { api } from "@/api/client";
import { hasReturned } from "@/lib/history";
import { Feed } from "./feed";

/** A conversation's main line, or one of its threads. */
export interface Address {
  organizationId: string;
  conversationId: string;
  threadId: string;
}

/** In place of a thread's id: the main line and all threads together. */
export const everyThread = "*";

// Feeds that were left stay up to date, so that going back to one is instant.
const restingFeedsMax = 40;
const restingMessagesMax = 300;

const feeds = new Map<string, { feed: Feed; address: Address; shown: boolean }>();

/** The message at which each feed was left. */
const places = new Map<string, string>();

export const keyOf = ({ conversationId, threadId }: Address) => `${conversationId}/${threadId}`;

function newFeed(address: Address) {
  const { threadId } = address;
  if (threadId === everyThread)
    return new Feed(
      (page) => api.chat.listMessages({ ...address, ...page, threadId: "" }),
      () => true,
    );
  return new Feed(
    (page) => api.chat.listMessages({ ...address, ...page, topLevelOnly: !threadId }),
    // The main line also has the replies of a thread whose first message has expired.
    (message, held) =>
      message.threadId === threadId || (!threadId && held.some((other) => other.threadId === message.threadId)),
  );
}

function resume(address: Address) {
  const feed = feeds.get(keyOf(address))?.feed ?? newFeed(address);
  feed.viewedId = hasReturned() ? (places.get(keyOf(address)) ?? "") : "";
  if (feed.state.opening) feed.store.setState({ openedAt: feed.viewedId });
  return feed;
}

/** The caller must be keyed by its address. */
export function useFeed({ organizationId, conversationId, threadId }: Address): Feed {
  const [address] = useState({ organizationId, conversationId, threadId });
  const [feed] = useState(() => resume(address));
  useEffect(() => {
    const key = keyOf(address);
    feeds.set(key, { feed, address, shown: true });
    return () => {
      feeds.delete(key);
      places.set(key, feed.viewedId);
      const { messages, newerToken, error } = feed.state;
      if (newerToken || error || messages.length > restingMessagesMax) return;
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
