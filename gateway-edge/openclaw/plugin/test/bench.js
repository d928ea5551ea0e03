// Times the plugin's own work. Run it with `node test/bench.js`.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { partFrames } from "../src/message.ts";
import { Store } from "../src/store.ts";

async function median(name, work) {
  const times = [];
  for (let run = 0; run < 21; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  process.stdout.write(`${name}: ${times.sort((a, b) => a - b)[10].toFixed(2)} ms\n`);
}

for (const unit of ["Some ordinary words on a line.\n", "Words 語 without end. "]) {
  for (const length of [600, 4e6]) {
    const text = unit.repeat(length / unit.length);
    const message = { id: "q", conversation: "dm_1", eventId: "e1", text };
    await median(`split ${length} characters of ${JSON.stringify(unit)}`, () => partFrames(message));
  }
}

const folder = mkdtempSync(join(tmpdir(), "holdfast-plugin-bench-"));
const store = new Store(folder, "default");
let stored = 0;
async function storeTurn() {
  const eventId = `e${stored++}`;
  await store.enqueue(eventId, { version: 1, rawEvent: "x".repeat(600) }, { laneKey: "dm_1" });
  const claim = await store.claimNext();
  store.beginTurn({ eventId, agentId: "ada", sessionKey: "session", projectId: null });
  await store.complete(claim);
  store.endTurn(eventId);
}
for (const remembered of [0, 20_000]) {
  while (stored < remembered) await storeTurn();
  await median(`store a turn after ${remembered}`, storeTurn);
}
rmSync(folder, { recursive: true });
