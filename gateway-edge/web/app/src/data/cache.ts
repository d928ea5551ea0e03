import {
  type DehydratedState,
  dehydrate,
  hydrate,
  type Query,
  QueryClient,
  type QueryKey,
} from "@tanstack/react-query";
import { isPassing } from "@/api/errors";
import { forget, load, save } from "@/lib/storage";

/** Nothing goes stale with time: a push, a reconnect or the person's own change says when to read again. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      // The browser's idea of "offline" is wrong for a server on this machine.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && isPassing(error),
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads everything under a key again. A read under way is given up, since it may predate the change. */
export async function readAgain(queryKey: QueryKey = []) {
  await cache.cancelQueries({ queryKey });
  await cache.invalidateQueries({ queryKey });
}

const burstGapMs = 300;
const bursts = new Map<string, { again: boolean }>();

/** Turns a burst of calls under one name into a few reads, the last after the last call. */
export async function readInBursts(
  name: string,
  read: () => Promise<unknown>,
  restMs = (_tookMs: number) => burstGapMs,
) {
  const running = bursts.get(name);
  if (running) {
    running.again = true;
    return;
  }
  const burst = { again: true };
  bursts.set(name, burst);
  while (burst.again) {
    burst.again = false;
    const start = performance.now();
    await read();
    await new Promise((resolve) => setTimeout(resolve, restMs(performance.now() - start)));
  }
  bursts.delete(name);
}

/** Marks a query that the app needs in order to open while offline. It must hold no message text. */
export const remembered = { meta: { remembered: true }, gcTime: Number.POSITIVE_INFINITY };

const storageKey = "cache";
const saveDelayMs = 300;
let saving: number | undefined;
let stopSaving = () => {};

function saveNow() {
  saving = undefined;
  const shouldDehydrateQuery = (query: Query) => Boolean(query.meta?.remembered && query.state.data);
  const { queries } = dehydrate(cache, { shouldDehydrateQuery });
  const settled = { status: "success", error: null, fetchFailureReason: null, isInvalidated: true };
  const kept = queries.map(({ promise: _, ...query }) => ({ ...query, state: { ...query.state, ...settled } }));
  save(storageKey, { queries: kept, mutations: [] });
}

/** Starts from what the last visit knew, which is shown at once and read again. */
export function restoreCache() {
  const saved = load<DehydratedState>(storageKey);
  if (saved) hydrate(cache, saved);
  stopSaving = cache.getQueryCache().subscribe(({ type, query }) => {
    if (type === "updated" && query.meta?.remembered) saving ??= window.setTimeout(saveNow, saveDelayMs);
  });
  addEventListener("pagehide", () => saving && saveNow());
}

/** For the moment before the page is left. */
export function forgetCache() {
  stopSaving();
  clearTimeout(saving);
  saving = undefined;
  forget(storageKey);
}
