import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import timers from "node:timers/promises";
import { watchDetached } from "../src/session.ts";
import { Turn } from "../src/turn.ts";
import { Rig } from "./rig.js";

const failed = { kind: "failed", cause: "temporary" };
const [running, interrupted, done] = [
  { status: "running" },
  { status: "running", abortedLastRun: true },
  { status: "done" },
];

for (const [name, given, sessionAt, then] of [
  ["it is never resumed", {}, () => interrupted, [100, failed]],
  ["it runs long and says nothing", { progressCount: 1 }, (s) => (s <= 500 ? running : done), [600, failed]],
  ["it ends on progress", { progressCount: 2 }, () => done, [100, { kind: "done" }]],
  ["it is answered", { ended: true }, (s) => (s < 5 ? running : done), [5, { kind: "done" }]],
  ["the next message waits for it", { overtaken: true }, (s) => (s < 9 ? interrupted : done), [9, { kind: "done" }]],
]) {
  test(`a detached turn: ${name}`, async (t) => {
    let seconds = 0;
    t.mock.method(timers, "setTimeout", async (ms) => {
      seconds += ms / 1000;
    });
    const turn = Object.assign(new Turn({}, true), given);
    const outcome = await watchDetached(turn, () => sessionAt(seconds), new AbortController().signal);
    assert.deepEqual([seconds, outcome], then);
  });
}

test("a running turn is signalled every minute", async (t) => {
  const rig = await Rig.connected(t);
  t.mock.timers.enable({ apis: ["setInterval"] });
  await rig.begin("e1");
  t.mock.timers.tick(59_999);
  await rig.expect();
  t.mock.timers.tick(1);
  await rig.expect("working e1");
  t.mock.timers.reset();
});

test("a refused socket is dialed again after 2, 4, 8, 15 and 15 s", async (t) => {
  const waits = [];
  const timeout = AbortSignal.timeout;
  t.mock.method(AbortSignal, "timeout", (ms) => timeout.call(AbortSignal, waits.push(ms) < 5 ? 1 : ms));
  const rig = await Rig.open(t, { welcome: { compatible: false } });
  while (waits.length < 5) await once(rig, "state");
  assert.deepEqual(waits, [2000, 4000, 8000, 15_000, 15_000]);
});
