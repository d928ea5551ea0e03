import { cache, readAgain, readInBursts } from "@/data/cache";

// This file is part of the first load, so it reads no push's body: that would bring the schema along.

export const keys = {
  alerts: (organizationId: string) => [organizationId, "alerts"],
  health: (organizationId: string) => [organizationId, "gateways", "health"],
  webhook: (organizationId: string) => [organizationId, "webhook"],
};

const restMinMs = 1000;
// A large organization is slow to read, and must not keep the server busy with it.
const restsPerRead = 3;

async function readInTurn(queryKey: string[]) {
  if (!cache.getQueryCache().find({ queryKey, exact: false })) return;
  await readInBursts(
    queryKey.join(),
    async () => readAgain(queryKey),
    (tookMs) => Math.max(restMinMs, tookMs * restsPerRead),
  );
}

/** A Gateway's state, its queue or an agent's figures may have changed. */
export function onHealthPush(organizationId: string) {
  void readInTurn(keys.health(organizationId));
}

export function onAlertPush(organizationId: string) {
  for (const key of Object.values(keys)) void readInTurn(key(organizationId));
}
