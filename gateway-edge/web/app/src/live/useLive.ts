import { useEffect } from "react";
import { access } from "@/api/client";
import { cache, readAgain } from "@/data/cache";
import { catchUpFeeds } from "@/data/feeds";
import { flushOutbox, openOutbox, useOutbox } from "@/data/outbox";
import { selfQuery } from "@/data/queries";
import { isLeaving, readSelf } from "@/data/session";
import { stayConnected } from "./connection";
import { topics } from "./topics";

/** Keeps everything that the app shows current, and sends what is unsent. */
export function useLive(userId: string) {
  useEffect(() => {
    const stop = new AbortController();
    openOutbox(userId, stop.signal);
    access.addEventListener("refused", () => void readAgain(selfQuery.queryKey), { signal: stop.signal });
    // Nothing is pushed to a member who has been removed.
    const checkSelf = () => document.hidden || cache.refetchQueries(selfQuery, { cancelRefetch: false });
    for (const name of ["focus", "visibilitychange"]) addEventListener(name, checkSelf, { signal: stop.signal });
    void stayConnected(
      userId,
      {
        onPush: (organizationId, topic, json) => topics[topic]?.(organizationId, json),
        onLive() {
          void readAgain();
          catchUpFeeds();
          // If this read fails, the server still takes a message only from its author's cookie.
          if (useOutbox.getState().unsent.length > 0) readSelf().then(flushOutbox, flushOutbox);
        },
        // A socket cannot tell a revoked sign-in from a server that is down. This call can.
        async onLost() {
          if (isLeaving()) return;
          const self = await cache.fetchQuery({ ...selfQuery, staleTime: 0, retry: false }).catch(() => undefined);
          if (self?.userId === userId) flushOutbox();
        },
      },
      stop.signal,
    );
    return () => stop.abort();
  }, [userId]);
}
