import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterEach, expect, test, vi } from "vitest";
import { ListOccurrencesResponseSchema } from "@/gen/holdfast/v1/calendar_pb";
import { entriesOf, entriesOn, slotsOn } from "./entries";

afterEach(() => vi.unstubAllEnvs());

/** Occurrences between times of this device, or between instants. */
function entries(...times: [string, string][]) {
  const at = (time: string) => timestampFromMs(Date.parse(time));
  const occurrences = times.map(([start, end]) => ({ eventId: "e", startAt: at(start), endAt: at(end) }));
  return entriesOf(create(ListOccurrencesResponseSchema, { occurrences, events: [{ id: "e", details: {} }] }));
}

const day = "2027-03-28";
const hours = (...spans: string[]) =>
  entries(...spans.map((span): [string, string] => [`${day}T${span.slice(0, 5)}`, `${day}T${span.slice(6)}`]));

test.each([
  [["09:00-10:00", "10:00-11:00"], "1/1 1/1"],
  [["09:00-12:00", "09:30-10:00", "10:00-11:00", "13:00-14:00"], "1/2 2/2 2/2 1/1"],
  [["09:00-09:05", "09:10-09:15"], "1/2 2/2"],
])("%j stand in the columns %s", (spans, want) => {
  const slots = slotsOn(day, hours(...spans));
  expect(slots.map(({ column, columns }) => `${column + 1}/${columns}`).join(" ")).toBe(want);
});

test("of more than three at once, the rest are counted", () => {
  const slots = slotsOn(day, hours("09:00-12:00", "09:00-12:00", "09:30-11:00", "10:00-10:30", "10:30-11:30"));
  expect(slots).toMatchObject([{ column: 0 }, { column: 1 }, { count: 3, from: 570, to: 690, columns: 3 }]);
});

test("an event that ends at midnight stays on its day, and a later end is cut there", () => {
  const both = entries([`${day}T22:00`, "2027-03-29T00:00"], [`${day}T23:00`, "2027-03-29T01:00"]);
  expect(slotsOn(day, entriesOn(day, both))).toMatchObject([{ to: 1440 }, { to: 1440 }]);
  expect(slotsOn("2027-03-29", entriesOn("2027-03-29", both))).toMatchObject([{ from: 0, to: 60 }]);
});

test("on the day that daylight saving starts, an event stands at its clock time", () => {
  vi.stubEnv("TZ", "Europe/Berlin");
  expect(slotsOn(day, entries([`${day}T07:00Z`, `${day}T08:00Z`]))).toMatchObject([{ from: 540, to: 600 }]);
});

test("an all-day event keeps its days in any zone", () => {
  vi.stubEnv("TZ", "Pacific/Honolulu");
  const occurrences = [
    { eventId: "e", start: day, end: day, startAt: timestampFromMs(Date.parse(`${day}T00:00+13:00`)) },
  ];
  const page = create(ListOccurrencesResponseSchema, { occurrences, events: [{ id: "e", details: { allDay: true } }] });
  expect(entriesOf(page)).toMatchObject([{ firstDay: day, lastDay: day }]);
});
