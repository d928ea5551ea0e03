import { expect, test } from "vitest";
import { addMinutes, addMonths, isDay, localIn, weekOf, weeksOfMonth } from "./days";

test.each([
  ["2027-01-31", 1, "2027-02-28"],
  ["2028-01-31", 1, "2028-02-29"],
  ["2027-01-15", -1, "2026-12-15"],
])("%s and %i months is %s", (day, months, want) => expect(addMonths(day, months)).toBe(want));

test.each([
  ["2027-02-10", 4, "2027-02-01"],
  ["2027-01-31", 5, "2026-12-28"],
  ["2027-08-01", 6, "2027-07-26"],
])("the month of %s has %i weeks from %s", (day, weeks, first) => {
  expect(weeksOfMonth(day)).toHaveLength(weeks);
  expect(weeksOfMonth(day)[0]?.[0]).toBe(first);
});

test("a Sunday ends its week", () => expect(weekOf("2027-01-03").at(-1)).toBe("2027-01-03"));

test("a day starts at midnight", () => expect(addMinutes("2027-12-31", 1470)).toBe("2028-01-01T00:30"));

test.each(["", "soon", "2027-02-30", "2027-13-01", "2027-01-02T09:00", "9999-12-31"])("%j is no day to show", (text) =>
  expect(isDay(text)).toBe(false),
);

test.each([
  ["Europe/Berlin", "2027-03-28T01:00Z", "2027-03-28T03:00"],
  ["Australia/Lord_Howe", "2027-06-30T13:30Z", "2027-07-01T00:00"],
])("in %s, %s is %s", (zone, instant, want) => expect(localIn(zone, Date.parse(instant))).toBe(want));
