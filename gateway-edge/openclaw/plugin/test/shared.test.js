// The cases that the Go connector passes too.

import assert from "node:assert/strict";
import { test } from "node:test";
import cases from "../../../wire/testdata/connector_cases.json" with { type: "json" };
import { partFrames } from "../src/message.ts";
import { split } from "../src/split.ts";
import { Rig } from "./rig.js";

for (const { name, text, parts, ...limit } of cases.splits) {
  test(`split: ${name}`, () => assert.deepEqual(split(text, limit), parts));
}

for (const { name, unit, times, parts } of cases.longReplies) {
  test(`long reply: ${name}`, () => {
    const frames = partFrames({ id: "q", conversation: "dm_1", eventId: "e1", text: unit.repeat(times) });
    assert.equal(frames.length, parts);
    for (const [i, frame] of frames.entries()) {
      assert.ok(Buffer.byteLength(JSON.stringify(frame)) <= 60_000 && [...frame.body].length <= 20_000);
      if (i === 0) continue;
      assert.deepEqual([frame.outbound_id, frame.reply_id, frame.part, frame.parts], [`q:${i + 1}`, "q", i + 1, parts]);
    }
  });
}

for (const { name, changes, then } of cases.welcomes) {
  test(`welcome: ${name}`, async (t) => (await Rig.open(t, { welcome: changes })).expect(then));
}

for (const { name, refusal: reason, steps } of cases.exchanges) {
  test(name, async (t) => {
    const refused = ({ type, notice }) => reason && type === "message.outbound" && !notice;
    const answer = (frame) => (refused(frame) ? { type: "message.outbound.rejected", reason } : undefined);
    const rig = await Rig.connected(t, { answer });
    for (const step of steps) {
      if (step.end) await rig.end(step.end, step);
      else rig.send(step.send ?? step.sendText);
      await rig.expect(...step.then);
    }
  });
}
