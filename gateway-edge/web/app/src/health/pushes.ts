import { cache, readAgain } from "@/data/cache";

// This file is part of the first load, so it reads no push's body: that would bring the schema along.

export const keys = {
  alerts: (organizationId: string) => [organizationId, "alerts"],
  health: (organizationId: string) => [organizationId, "gateways", "health"],
  webhook: (organizationId: string) => [organizationId, "webhook"],
};

const restMinMs = 1000;
// A large organization is slow to read, and must not keep the server busy with it.
const restsPerRead = 3;

/** By key, the reads that are under way or resting, and whether a push has come since. */
const pushedSince = new Map<string, boolean>();

/** Reads at once, and once more for all the pushes that come meanwhile, so that a flood cannot starve the page. */
async function readInTurn(queryKey: string[]) {
  const name = queryKey.join();
  if (pushedSince.has(name)) return void pushedSince.set(name, true);
  if (!cache.getQueryCache().find({ queryKey, exact: false })) return;
  do {
    pushedSince.set(name, false);
    const start = performance.now();
    await readAgain(queryKey);
    const restMs = Math.max(restMinMs, (performance.now() - start) * restsPerRead);
    await new Promise((resolve) => setTimeout(resolve, restMs));
  } while (pushedSince.get(name));
  pushedSince.delete(name);
}

/** A Gateway's state, its queue or an agent's figures may have changed. */
export function onHealthPush(organizationId: string) {
  void readInTurn(keys.health(organizationId));
}

export function onAlertPush(organizationId: string) {
  for (const key of Object.values(keys)) void readInTurn(key(organizationId));
}
