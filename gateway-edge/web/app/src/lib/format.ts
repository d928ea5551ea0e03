import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";

const time = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const weekday = new Intl.DateTimeFormat(undefined, { weekday: "long", month: "long", day: "numeric" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "long" });
const list = new Intl.ListFormat("en");

export const msOf = (at: Timestamp | undefined) => (at ? timestampMs(at) : 0);
const dayOf = (ms: number) => new Date(ms).setHours(0, 0, 0, 0);

export const formatTime = (ms: number) => time.format(ms);
export const formatMoment = (ms: number) => moment.format(ms);
export const formatExact = (ms: number) => exact.format(ms);

/** The time of day, with the date unless it is today's. */
export const formatRecent = (ms: number) => (dayOf(ms) === dayOf(Date.now()) ? formatTime(ms) : formatMoment(ms));

export function formatDay(ms: number): string {
  const daysAgo = Math.round((dayOf(Date.now()) - dayOf(ms)) / 86_400_000);
  return ["Today", "Yesterday"][daysAgo] ?? (daysAgo < 180 ? weekday : date).format(ms);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 120_000) return `${Math.round(ms / 1000)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
}

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString()} ${n === 1 ? one : many}`;
}

/** "Ada, Bo and 3 others" */
export function formatNames(names: string[], shownMax = 3): string {
  if (names.length <= shownMax) return list.format(names);
  return list.format([...names.slice(0, shownMax - 1), count(names.length - shownMax + 1, "other")]);
}
