import { useEffect } from "react";
import { access } from "@/api/client";
import { cache, readAgain } from "@/data/cache";
import { catchUpFeeds } from "@/data/feeds";
import { flushOutbox, openOutbox } from "@/data/outbox";
import { selfQuery } from "@/data/queries";
import { isLeaving } from "@/data/session";
import { stayConnected } from "./connection";
import { topics } from "./topics";

/** Keeps everything that the app shows current, and sends what is unsent. */
export function useLive(userId: string) {
  useEffect(() => {
    const stop = new AbortController();
    openOutbox(userId, stop.signal);
    access.addEventListener("refused", () => void readAgain(selfQuery.queryKey), { signal: stop.signal });
    void stayConnected(
      userId,
      {
        onPush: (organizationId, topic, json) => topics[topic]?.(organizationId, json),
        onLive() {
          void readAgain();
          catchUpFeeds();
          flushOutbox();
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
