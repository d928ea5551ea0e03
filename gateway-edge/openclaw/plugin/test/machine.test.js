import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { Machine, readMachine } from "../src/machine.ts";

/** Gives a machine, and a way to keep it under one load for some seconds. */
function loaded(t) {
  t.mock.timers.enable({ apis: ["Date"] });
  const machine = new Machine();
  const hold = (seconds, memory_percent, cpu_percent = 0) => {
    for (let passed = 0; passed < seconds; passed += 10) {
      t.mock.timers.tick(10_000);
      machine.record({ memory_percent, cpu_percent });
    }
    return machine.report(["ada"]).heavy;
  };
  return { machine, hold };
}

test("load is heavy after an unbroken minute past either threshold", (t) => {
  const { machine, hold } = loaded(t);
  const heavy = [hold(100, 84, 89), hold(60, 85), hold(10, 0, 90), hold(10, 84), hold(60, 99), hold(10, 99)];
  assert.deepEqual(heavy, [false, false, true, false, false, true]);
  t.mock.timers.tick(120_000);
  assert.equal(machine.report([]), undefined);
});

test("an agent is warned every 15 minutes, and once more when memory runs out", (t) => {
  const { machine, hold } = loaded(t);
  const warnedAfter = (seconds, memory) => {
    hold(seconds, memory);
    return machine.warning("ada") !== undefined;
  };
  const steps = [
    [60, 90],
    [10, 90],
    [890, 90],
    [10, 90],
    [10, 95],
    [10, 99],
  ];
  assert.deepEqual(
    steps.map((step) => warnedAfter(...step)),
    [false, true, false, true, true, false],
  );
  assert.match(machine.warning("elsewhere"), /memory 99%/);
  assert.deepEqual(machine.report(["ada", "otto"]).warned_agents, ["ada"]);
  hold(10, 10);
  assert.equal(machine.report(["ada"]).warned_agents, undefined);
});

test("this computer's reading is whole numbers within their bounds", async () => {
  const reading = await readMachine(tmpdir());
  assert.ok(reading.gateway_memory_bytes > 1e6 && reading.memory_percent > 0 && "disk_free_percent" in reading);
  for (const [name, value] of Object.entries(reading)) {
    assert.ok(Number.isSafeInteger(value) && value >= 0 && (value <= 100 || !name.endsWith("percent")), name);
  }
});
