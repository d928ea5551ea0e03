import assert from "node:assert/strict";
import { test } from "node:test";
import { Store } from "../src/store.ts";
import { temporaryFolder } from "./rig.js";

const payload = { version: 1, rawEvent: "{}" };

async function storeWith(t, lanes) {
  const store = new Store(temporaryFolder(t), "default");
  // The clock runs backwards.
  for (const [i, laneKey] of lanes.entries()) await store.enqueue(`e${i}`, payload, { laneKey, receivedAt: 100 - i });
  return store;
}

test("messages are claimed in order of arrival, outside blocked lanes", async (t) => {
  const store = await storeWith(t, ["a", "a", "b", "c"]);
  assert.equal((await store.claimNext()).id, "e0");
  assert.equal((await store.claimNext({ blockedLaneKeys: new Set(["a"]) })).id, "e2");
  assert.equal(await store.claimNext({ blockedLaneKeys: ["a"], candidateIds: ["e1"] }), null);
});

test("a claim that was taken away changes nothing", async (t) => {
  const store = await storeWith(t, ["a"]);
  const stale = await store.claimNext();
  assert.equal(await store.recoverStaleClaims({ shouldRecover: () => false }), 0);
  assert.equal(await store.recoverStaleClaims(), 1);
  const fresh = await store.claimNext();
  assert.equal(fresh.attempts, 1);
  const tries = [store.complete(stale), store.release(stale), store.fail(stale, {}), store.refreshClaim(stale)];
  assert.deepEqual(await Promise.all(tries), [false, false, false, false]);
  assert.ok(await store.complete(fresh));
  const { kind, record } = await store.enqueue("e0", payload);
  assert.deepEqual([kind, record.payload], ["completed", null]);
});

test("finished messages are pruned by age and number, and waiting ones never", async (t) => {
  const store = await storeWith(t, ["a", "b", "c", "d", "e"]);
  for (const completedAt of [10, 500, 600, 700]) await store.complete(await store.claimNext(), { completedAt });
  assert.equal(await store.prune({ now: 1000, completedTtlMs: 900 }), 1);
  assert.equal(await store.prune({ now: 1000, completedMaxEntries: 2 }), 1);
  const kinds = await Promise.all([0, 1, 2, 3, 4].map(async (i) => (await store.enqueue(`e${i}`, payload)).kind));
  assert.deepEqual(kinds, ["accepted", "accepted", "completed", "completed", "pending"]);
});
