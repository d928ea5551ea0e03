// `openclaw channels add --channel holdfast`: trades a setup code for a credential and saves it.

import { defineChannelSetupContract } from "openclaw/plugin-sdk/channel-setup";
import type { OpenClawConfig } from "openclaw/plugin-sdk/core";
import { settings } from "./config.ts";
import { type Credential, pair, serverAddress } from "./http.ts";
import { CHANNEL, setupFields } from "./manifest.ts";

type Input = { name?: string; server?: string; setupCode?: string };

// An account's name is part of its session keys, where OpenClaw gives these words a meaning.
const RESERVED_NAMES = ["channel", "group", "direct", "dm", "thread"];

/** Checks all that it can before the code is spent. */
export async function pairAccount(cfg: OpenClawConfig, accountId: string, input: Input): Promise<Credential> {
  const accounts = settings(cfg).accounts ?? {};
  const before = accounts[accountId];
  const typed = input.server ?? before?.server;
  const code = input.setupCode?.trim();
  if (!typed || !code) throw new Error('Holdfast needs --server and --setup-code. "Connect an agent" shows both.');
  if (RESERVED_NAMES.includes(accountId)) throw new Error(`"${accountId}" cannot be an account's name.`);
  const credential = await pair(serverAddress(typed), code);
  const spent = "The code is now used: make a new one, and run this again with";
  if (before?.organizationId && before.organizationId !== credential.organizationId) {
    throw new Error(`The account "${accountId}" belongs to another organization. ${spent} a new --account NAME.`);
  }
  const twin = Object.keys(accounts).find(
    (id) => id !== accountId && accounts[id]?.organizationId === credential.organizationId,
  );
  if (twin) throw new Error(`The account "${twin}" already has this organization. ${spent} --account ${twin}.`);
  return credential;
}

export function withAccount(
  cfg: OpenClawConfig,
  accountId: string,
  credential: Credential,
  name?: string,
): OpenClawConfig {
  const section = settings(cfg);
  const account = { ...section.accounts?.[accountId], ...credential, ...(name && { name }), enabled: true };
  const surface = cfg.surfaces?.[CHANNEL];
  return {
    ...cfg,
    channels: {
      ...cfg.channels,
      [CHANNEL]: { ...section, enabled: true, accounts: { ...section.accounts, [accountId]: account } },
    },
    // Without this, an agent that rightly has nothing to add to a thread fails its turn.
    surfaces: { ...cfg.surfaces, [CHANNEL]: { ...surface, silentReply: { group: "allow", ...surface?.silentReply } } },
  };
}

// OpenClaw passes only declared flags from one step to the next, and a credential should be no flag.
const paired = new Map<string, Credential>();

export const setupContract = defineChannelSetupContract({
  fields: setupFields,
  adapter: {
    configPromotion: "preserve-root",
    prepareAccountConfigInput: async ({ cfg, accountId, input }) => {
      paired.set(accountId, await pairAccount(cfg, accountId, input));
      return input;
    },
    applyAccountConfig: ({ cfg, accountId, input }) => {
      const credential = paired.get(accountId);
      if (!credential) throw new Error("Pair with `openclaw channels add --channel holdfast`.");
      return withAccount(cfg, accountId, credential, input.name);
    },
  },
});
