import type { CalendarEvent, EventDetails, Occurrence } from "@/gen/holdfast/v1/calendar_pb";
import { msOf } from "@/lib/format";
import { dayOf, localOf, minutesBetween, minutesPerDay } from "@/work/days";

/** One occurrence of an event, on this device's days. */
export interface Entry {
  key: string;
  event: CalendarEvent;
  details: EventDetails;
  startMs: number;
  endMs: number;
  firstDay: string;
  lastDay: string;
  cancelled: boolean;
}

type Times = Pick<Occurrence, "start" | "end" | "startAt" | "endAt" | "cancelled">;

function entryOf(event: CalendarEvent, details: EventDetails, { start, end, startAt, endAt, cancelled }: Times): Entry {
  const [startMs, endMs] = [msOf(startAt), msOf(endAt)];
  const [firstDay, lastDay] = details.allDay ? [start, end] : [dayOf(startMs), dayOf(endMs - 1)];
  return { key: `${event.id} ${startMs}`, event, details, startMs, endMs, firstDay, lastDay, cancelled };
}

export const firstEntryOf = (event: CalendarEvent, details: EventDetails) =>
  entryOf(event, details, { ...event, start: details.start, end: details.end });

export function entriesOf({ occurrences, events }: { occurrences: Occurrence[]; events: CalendarEvent[] }): Entry[] {
  const byId = new Map(events.map((event) => [event.id, event]));
  return occurrences.flatMap((occurrence) => {
    const event = byId.get(occurrence.eventId);
    return event?.details ? entryOf(event, event.details, occurrence) : [];
  });
}

/** Whether it stands above a day's hours, not among them. */
export const isLong = ({ details, startMs, endMs }: Entry) =>
  details.allDay || endMs - startMs >= minutesPerDay * 60_000;

/** A day's entries: the long ones, then the rest by their start. */
export function entriesOn(day: string, entries: Entry[]): Entry[] {
  return entries
    .filter(({ firstDay, lastDay }) => firstDay <= day && day <= lastDay)
    .sort((a, b) => Number(isLong(b)) - Number(isLong(a)) || a.startMs - b.startMs || b.endMs - a.endMs);
}

/** Where an entry stands among a day's hours, in minutes and in columns. */
export interface Slot {
  /** Not set where the slot stands for entries that have no room. */
  entry?: Entry;
  count: number;
  from: number;
  to: number;
  column: number;
  columns: number;
}

// A shorter block would not hold its title.
const shownMinutesMin = 26;
const columnsMax = 3;

export const minuteOf = (day: string, ms: number) =>
  Math.min(Math.max(minutesBetween(day, localOf(ms)), 0), minutesPerDay);

/** Puts entries that overlap side by side. They come in the order of their starts. */
export function slotsOn(day: string, entries: Entry[]): Slot[] {
  const clusters: { slots: Omit<Slot, "columns">[]; ends: number[] }[] = [];
  for (const entry of entries) {
    const from = Math.min(minuteOf(day, entry.startMs), minutesPerDay - shownMinutesMin);
    const to = Math.max(minuteOf(day, entry.endMs), from + shownMinutesMin);
    let cluster = clusters.at(-1);
    if (!cluster?.ends.some((end) => end > from)) {
      cluster = { slots: [], ends: [] };
      clusters.push(cluster);
    }
    const free = cluster.ends.findIndex((end) => end <= from);
    const column = free < 0 ? cluster.ends.length : free;
    cluster.ends[column] = to;
    cluster.slots.push({ entry, count: 1, from, to, column });
  }
  return clusters.flatMap(({ slots, ends }) => {
    if (ends.length <= columnsMax) return slots.map((slot) => ({ ...slot, columns: ends.length }));
    const column = columnsMax - 1;
    const crowded = slots.filter((slot) => slot.column >= column);
    const rest = { count: crowded.length, from: crowded[0]?.from ?? 0, to: Math.max(...ends.slice(column)), column };
    return [...slots.filter((slot) => slot.column < column), rest].map((slot) => ({ ...slot, columns: columnsMax }));
  });
}
