// A day is YYYY-MM-DD and a local time YYYY-MM-DDTHH:MM, as the API and the browser's date fields write them.
// Both are counted on a clock without daylight saving, and sort as text.

export const minutesPerDay = 1440;

const wallMs = (local: string) => Date.parse(`${local.length > 10 ? local : `${local}T00:00`}Z`);
const localAt = (wall: number) => new Date(wall).toISOString().slice(0, 16);

export const dayPart = (local: string) => local.slice(0, 10);
export const timePart = (local: string) => local.slice(11);

export const addMinutes = (local: string, minutes: number) => localAt(wallMs(local) + minutes * 60_000);
export const addDays = (day: string, days: number) => dayPart(addMinutes(day, days * minutesPerDay));
export const minutesBetween = (from: string, to: string) => (wallMs(to) - wallMs(from)) / 60_000;

export const isDay = (text: string) =>
  /^[12]\d{3}-\d\d-\d\d$/.test(text) && wallMs(text) > 0 && addDays(text, 0) === text;

/** Keeps the day of the month, or takes the last of a shorter month. */
export function addMonths(day: string, months: number): string {
  const from = new Date(wallMs(day));
  const [year, month] = [from.getUTCFullYear(), from.getUTCMonth() + months];
  return dayPart(localAt(Math.min(Date.UTC(year, month, from.getUTCDate()), Date.UTC(year, month + 1, 0))));
}

/** Monday is 1 and Sunday 7, as in the API. */
export const weekdayOf = (day: string) => new Date(wallMs(dayPart(day))).getUTCDay() || 7;

export const weekOf = (day: string) => Array.from({ length: 7 }, (_, n) => addDays(day, n + 1 - weekdayOf(day)));

/** The whole weeks that hold a day's month. */
export function weeksOfMonth(day: string): string[][] {
  const first = `${day.slice(0, 7)}-01`;
  return Array.from({ length: 6 }, (_, n) => weekOf(addDays(first, n * 7))).filter((week) =>
    week.some((other) => sameMonth(other, day)),
  );
}

export const sameMonth = (a: string, b: string) => a.slice(0, 7) === b.slice(0, 7);

/** What this device's clock shows at an instant. */
export const localOf = (ms: number) => localAt(ms - new Date(ms).getTimezoneOffset() * 60_000);
export const dayOf = (ms: number) => dayPart(localOf(ms));

/** When a day starts on this device. */
export const startOf = (day: string) => Date.parse(`${day}T00:00`);

/** What the clocks of a zone show at an instant. */
export function localIn(timeZone: string, ms: number): string {
  // Swedish dates are written as ISO 8601 has them.
  return new Date(ms).toLocaleString("sv", { timeZone, dateStyle: "short", timeStyle: "short" }).replace(" ", "T");
}

export const nextHour = (ms: number) => `${addMinutes(localOf(ms), 65).slice(0, 14)}00`;
