import { RunReason } from "@/gen/holdfast/v1/schedule_pb";
import { count, formatTime } from "@/lib/format";
import { addDays, dayOf, minutesPerDay, startOf } from "./days";

export const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const zoneName = (zone: string) => zone.replaceAll("_", " ");

export function dayFormat(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (day: string) => format.format(startOf(day));
}

const thisYears = dayFormat({ weekday: "short", month: "short", day: "numeric" });
const otherYears = dayFormat({ weekday: "short", month: "short", day: "numeric", year: "numeric" });

export function sayDay(day: string): string {
  const today = dayOf(Date.now());
  const near = { [addDays(today, -1)]: "Yesterday", [today]: "Today", [addDays(today, 1)]: "Tomorrow" };
  return near[day] ?? (day.slice(0, 4) === today.slice(0, 4) ? thisYears : otherYears)(day);
}

/** "Tomorrow, 9:00 AM", on this device's clock. */
export const sayWhen = (ms: number) => `${sayDay(dayOf(ms))}, ${formatTime(ms)}`;

/** "9:00 AM in Europe/Berlin" */
export function sayTimeIn(timeZone: string, ms: number): string {
  return `${new Date(ms).toLocaleTimeString(undefined, { timeZone, timeStyle: "short" })} in ${zoneName(timeZone)}`;
}

/** For the middle of a sentence. */
export const inSentence = (when: string) => when.replace(/^(Yesterday|Today|Tomorrow)/, (day) => day.toLowerCase());

const units = [
  ["week", 7 * minutesPerDay],
  ["day", minutesPerDay],
  ["hour", 60],
] as const;

/** In the largest unit that gives a whole number. */
export function sayMinutes(minutes: number): string {
  const [unit, size] = units.find(([, size]) => minutes % size === 0) ?? ["minute", 1];
  return count(minutes / size, unit);
}

export const sayReminder = (minutes: number) => (minutes === 0 ? "At the time" : `${sayMinutes(minutes)} before`);

export const reasons: Record<RunReason, string> = {
  [RunReason.UNSPECIFIED]: "",
  [RunReason.CREATOR_LOST_ACCESS]: "The person it posts as lost access.",
  [RunReason.BILLING_INACTIVE]: "The organization was suspended.",
  [RunReason.REJECTED]: "The conversation refused the message.",
  [RunReason.DELIVERY_FAILED]: "Three attempts to post it failed.",
  [RunReason.LATE]: "It couldn’t start in time.",
  [RunReason.PAUSED]: "It was on hold.",
  [RunReason.ORGANIZATION_ARCHIVED]: "The organization was archived.",
  [RunReason.OFFLINE]: "The agent’s Gateway was offline.",
};
