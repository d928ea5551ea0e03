import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { Frequency, RepeatSchema } from "@/gen/holdfast/v1/repeat_pb";
import { draftOfRepeat, repeatOf, sayInterval, sayRepeat } from "./repeat";

test.each([
  [{ frequency: Frequency.DAILY, every: 1 }, /^Every day$/],
  [{ frequency: Frequency.MONTHLY, every: 3, count: 4 }, /^Every 3 months, 4 times$/],
  [{ frequency: Frequency.WEEKLY, every: 1, weekdays: [1, 2, 3, 4, 5], until: "2031-03-01" }, /^Every weekday, until /],
  [{ frequency: Frequency.WEEKLY, every: 2, weekdays: [1, 2, 3, 4, 5] }, /^Every 2 weeks on /],
])("%j comes back from the form unchanged, and reads %s", (fields, words) => {
  const repeat = create(RepeatSchema, fields);
  expect(repeatOf(draftOfRepeat(repeat))).toEqual(repeat);
  expect(sayRepeat(repeat)).toMatch(words);
});

test("what the form no longer shows is not sent", () => {
  const draft = { ...draftOfRepeat(), weekdays: [2], until: "2031-03-01" };
  expect(repeatOf(draft)).toBeUndefined();
  expect(repeatOf({ ...draft, kind: "day" })).toEqual(create(RepeatSchema, { frequency: Frequency.DAILY, every: 1 }));
});

test.each([
  [60, "Every hour"],
  [90, "Every 90 minutes"],
  [20_160, "Every 2 weeks"],
])("%i minutes read %s", (minutes, words) => expect(sayInterval(minutes)).toBe(words));
