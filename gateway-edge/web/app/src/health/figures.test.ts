import { create } from "@bufbuild/protobuf";
import { timestampFromMs as at } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { FailureCause, FailureReason } from "@/api/types";
import { TurnFiguresSchema, UptimeSchema, VersionChangeSchema } from "@/gen/holdfast/v1/health_pb";
import { failuresOf } from "./causes";
import { formatChange, formatShare } from "./format";
import { countTop, roundTop, secondsTop } from "./scale";
import { uptimeAt } from "./uptime";

test.each([
  { given: "no incident", share: 1, incidents: [], now: 2000, want: 1 },
  { given: "a closed one", share: 0.5, incidents: [{ closedAt: at(500) }], now: 2000, want: 0.75 },
  { given: "an open one", share: 0.5, incidents: [{}], now: 2000, want: 0.25 },
  { given: "a clock that is behind", share: 0.5, incidents: [{}], now: 0, want: 0.5 },
])("uptime goes on after it was read, given $given", ({ share, incidents, now, want }) => {
  expect(uptimeAt(create(UptimeSchema, { from: at(0), to: at(1000), share, incidents }), now).share).toBe(want);
});

test("the strip holds what began before it, and a Gateway that was only just heard", () => {
  const { place } = uptimeAt(create(UptimeSchema, { from: at(1000), to: at(2000), share: 1 }), 2000);
  expect([0, 1500, 3000].map(place)).toEqual([0, 50, 100]);
  expect(uptimeAt(create(UptimeSchema, { from: at(5), to: at(5), share: 1 }), 5).share).toBe(1);
});

test("a short outage is not rounded away", () => {
  expect(formatShare(0.999999)).not.toBe(formatShare(1));
});

test("every axis has room for its value, and wastes little", () => {
  for (let value = 2; value < 1e7; value *= 1.07) {
    for (const top of [roundTop(value / 1e4) * 1e4, countTop(value), secondsTop(value)]) {
      expect(top / value).toBeGreaterThan(0.999999);
      expect(top / value).toBeLessThanOrEqual(2.5);
    }
    expect(countTop(value) % 2).toBe(0);
  }
});

test("failures with one name are counted together", () => {
  const reason = FailureReason.AGENT_TURN_FAILED;
  const failures = [
    { reason: FailureReason.REPLY_TIMEOUT, count: 4 },
    { reason, cause: FailureCause.UNKNOWN, count: 2 },
    { reason, count: 1 },
  ];
  const counted = [...failuresOf(create(TurnFiguresSchema, { failures }))].map(([{ name }, n]) => `${name} ${n}`);
  expect(counted).toEqual(["Timed out 4", "Unknown cause 3"]);
});

test("a version change names only what changed", () => {
  const change = { from: { plugin: "1.2", openclaw: "9.8" }, to: { plugin: "1.2", openclaw: "9.9" } };
  expect(formatChange(create(VersionChangeSchema, change))).toBe("OpenClaw 9.8 → OpenClaw 9.9");
});
