// OpenClaw loads this module several times in one Gateway, and a tool may run in a copy that opened no socket.
// What the copies must share is therefore kept on the global object.

import type { OpenClawConfig } from "openclaw/plugin-sdk/core";
import type { Account } from "./account.ts";
import { parseAddress } from "./address.ts";
import { resolveAccount } from "./config.ts";
import type { Machine } from "./machine.ts";
import { VERSION } from "./manifest.ts";
import type { TurnNote } from "./store.ts";

type Shared = { accounts: Map<string, Account>; machine?: Machine };

const key = Symbol.for(`holdfast-openclaw@${VERSION}`);
const holder = globalThis as { [key]?: Shared };
holder[key] ??= { accounts: new Map() };

export const shared = holder[key];

/** A schedule often names no account. The one that has heard from its conversation is then meant. */
export function accountIdFor(cfg: OpenClawConfig, named: string | null | undefined, target: string): string {
  const conversation = parseAddress(target)?.conversation ?? "";
  const found = named || shared.accounts.values().find(({ store }) => store.knows(conversation))?.id;
  return resolveAccount(cfg, found).accountId;
}

export function liveAccount(accountId: string): Account {
  const account = shared.accounts.get(accountId);
  if (!account) throw new Error(`The Holdfast account "${accountId}" is not running in this process.`);
  return account;
}

/** Finds the message behind a session's latest turn. It decides where a tool acts, so the model cannot. */
export function latestTurn(sessionKey?: string | null): { account: Account; note: TurnNote } | undefined {
  for (const account of shared.accounts.values()) {
    const note = sessionKey ? account.store.latestTurn(sessionKey) : undefined;
    if (note) return { account, note };
  }
  return undefined;
}
