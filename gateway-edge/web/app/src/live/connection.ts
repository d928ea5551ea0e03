import { type NatsConnection, wsconnect } from "@nats-io/nats-core";
import { create } from "zustand";

export const useConnection = create<"connecting" | "live" | "lost">(() => "connecting");

interface Listener {
  onPush: (organizationId: string, topic: string, json: string) => void;
  /** From here on no push is missed, so what is read now stays current. */
  onLive: () => void;
  onLost: () => void;
}

const pingIntervalMs = 15_000;
const retryDelayMaxMs = 8000;

const nudges = new EventTarget();

/** Cuts the wait before the next attempt short. */
export function reconnectNow() {
  nudges.dispatchEvent(new Event("nudge"));
}

/** Listens to a person's pushes until `signal` ends, and reconnects for as long as it takes. */
export async function stayConnected(userId: string, listener: Listener, signal: AbortSignal) {
  for (const name of ["online", "focus"]) addEventListener(name, reconnectNow, { signal });
  for (let failures = 0; !signal.aborted; failures++) {
    const connection = await subscribe(userId, listener).catch(() => undefined);
    if (connection) {
      failures = 0;
      useConnection.setState("live", true);
      listener.onLive();
      await untilLost(connection, signal);
    }
    if (signal.aborted) return;
    useConnection.setState("lost", true);
    listener.onLost();
    await pause(Math.min(250 * 2 ** failures, retryDelayMaxMs) * (0.5 + Math.random() / 2));
  }
}

async function subscribe(userId: string, { onPush }: Listener) {
  const connection = await wsconnect({
    servers: `${location.origin.replace("http", "ws")}/nats`,
    reconnect: false,
    timeout: 10_000,
    pingInterval: pingIntervalMs,
    maxPingOut: 1,
  });
  connection.subscribe(`app.*.${userId}.>`, {
    callback(error, message) {
      if (error) return void connection.close();
      const [, organizationId = "", , ...topic] = message.subject.split(".");
      onPush(organizationId, topic.join("."), message.string());
    },
  });
  await connection.flush();
  return connection;
}

async function untilLost(connection: NatsConnection, signal: AbortSignal) {
  const done = new AbortController();
  await new Promise((resolve) => {
    void connection.closed().then(resolve);
    addEventListener("offline", resolve, { signal: done.signal });
    signal.addEventListener("abort", resolve, { signal: done.signal });
  });
  done.abort();
  void connection.close();
}

async function pause(ms: number) {
  const done = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, ms);
    nudges.addEventListener("nudge", resolve, { signal: done.signal });
  });
  done.abort();
}
