import type { Interceptor } from "@connectrpc/connect";

// The Date header is cut to whole seconds, so a smaller difference says nothing.
const noiseMs = 2000;

let skewMs = 0;

/** Learns how far this device's clock is from the server's, which sets the deadlines. */
export const watchServerClock: Interceptor = (next) => async (request) => {
  const sentAt = Date.now();
  const response = await next(request);
  const seenMs = Date.parse(response.header.get("Date") ?? "") + 500 - Date.now();
  if (Date.now() - sentAt < noiseMs / 2) skewMs = Math.abs(seenMs) > noiseMs ? seenMs : 0;
  return response;
};

export function serverNow(): number {
  return Date.now() + skewMs;
}
