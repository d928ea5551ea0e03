import type { Uptime } from "@/gen/holdfast/v1/health_pb";
import { msOf } from "@/lib/format";

/** Carries an uptime on from when it was read until `now`. No push has come since, so nothing has changed. */
export function uptimeAt(uptime: Uptime, now: number) {
  const from = msOf(uptime.from);
  const readAt = msOf(uptime.to);
  const to = Math.max(now, readAt);
  const length = Math.max(to - from, 1);
  const isDown = uptime.incidents.some(({ closedAt }) => !closedAt);
  const downMs = (1 - uptime.share) * (readAt - from) + (isDown ? to - readAt : 0);
  return {
    from,
    to,
    share: 1 - downMs / length,
    /** Where a moment lies on the strip, from 0 to 100. */
    place: (ms: number) => Math.min(Math.max((ms - from) / length, 0), 1) * 100,
  };
}
