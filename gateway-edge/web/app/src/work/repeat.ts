import { create } from "@bufbuild/protobuf";
import { Frequency, type Repeat, RepeatSchema, type Weekday } from "@/gen/holdfast/v1/repeat_pb";
import { count, formatNames } from "@/lib/format";
import { addDays } from "./days";
import { dayFormat, sayMinutes } from "./words";

/** A repeat as its fields hold it. Only a schedule can have an interval. */
export interface RepeatDraft {
  kind: "never" | "day" | "workday" | "week" | "month" | "interval";
  every: string;
  /** Of an interval, in minutes. */
  unit: number;
  weekdays: Weekday[];
  ends: "never" | "on" | "after";
  until: string;
  count: string;
}

export const workdays: Weekday[] = [1, 2, 3, 4, 5];
const frequencies = {
  day: Frequency.DAILY,
  workday: Frequency.WEEKLY,
  week: Frequency.WEEKLY,
  month: Frequency.MONTHLY,
};

function kindOf({ frequency, every, weekdays }: Repeat): RepeatDraft["kind"] {
  if (every <= 1 && String(weekdays) === String(workdays)) return "workday";
  return (["day", "week", "month"] as const).find((kind) => frequencies[kind] === frequency) ?? "never";
}

export function draftOfRepeat(repeat: Repeat = create(RepeatSchema)): RepeatDraft {
  return {
    kind: kindOf(repeat),
    every: String(repeat.every || 1),
    unit: 60,
    weekdays: repeat.weekdays,
    ends: repeat.until ? "on" : repeat.count ? "after" : "never",
    until: repeat.until,
    count: String(repeat.count || 10),
  };
}

// A number field can hold what no integer field of the API can.
const whole = (typed: string) => Math.min(Math.max(Math.trunc(Number(typed)), 0), 100_000);

export function repeatOf({ kind, every, weekdays, ends, until, count }: RepeatDraft): Repeat | undefined {
  if (kind === "never" || kind === "interval") return undefined;
  return create(RepeatSchema, {
    frequency: frequencies[kind],
    every: kind === "workday" ? 1 : whole(every),
    weekdays: kind === "workday" ? workdays : kind === "week" ? weekdays : [],
    until: ends === "on" ? until : "",
    count: ends === "after" ? whole(count) : 0,
  });
}

export const intervalOf = ({ kind, every, unit }: RepeatDraft) =>
  kind === "interval" ? (whole(every) || 1) * unit : 0;

const aSunday = "2023-12-31";
const weekdayNames = { short: dayFormat({ weekday: "short" }), long: dayFormat({ weekday: "long" }) };
const date = dayFormat({ dateStyle: "medium" });

export const sayWeekday = (weekday: number, length: "short" | "long") =>
  weekdayNames[length](addDays(aSunday, weekday));

const sayEvery = (span: string) => `Every ${span.replace(/^1 /, "")}`;

export const sayInterval = (minutes: number) => sayEvery(sayMinutes(minutes));

/** "Every 2 weeks on Mon and Fri, 10 times" */
export function sayRepeat(repeat: Repeat): string {
  const kind = kindOf(repeat);
  const days = repeat.weekdays.map((weekday) => sayWeekday(weekday, "short"));
  const step =
    kind === "workday"
      ? "Every weekday"
      : sayEvery(count(repeat.every || 1, kind)) + (days.length > 0 ? ` on ${formatNames(days, 7)}` : "");
  if (repeat.until) return `${step}, until ${date(repeat.until)}`;
  return repeat.count ? `${step}, ${count(repeat.count, "time")}` : step;
}
