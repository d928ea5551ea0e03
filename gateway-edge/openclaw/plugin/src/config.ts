// The plugin's part of OpenClaw's settings: under channels.holdfast, one account for each organization.

import { createAccountListHelpers } from "openclaw/plugin-sdk/account-helpers";
import { normalizeAccountId } from "openclaw/plugin-sdk/account-id";
import { createScopedChannelConfigBase } from "openclaw/plugin-sdk/channel-config-helpers";
import type { ChannelPlugin, OpenClawConfig } from "openclaw/plugin-sdk/core";
import type { Credential } from "./http.ts";
import { CHANNEL } from "./manifest.ts";

export type Settings = {
  enabled?: boolean;
  shareMachineStats?: boolean;
  accounts?: Record<string, Partial<Credential> & { enabled?: boolean; name?: string }>;
};

export type ResolvedAccount = { accountId: string; name?: string; enabled: boolean; credential?: Credential };

const { listAccountIds, resolveDefaultAccountId } = createAccountListHelpers(CHANNEL);

export function settings(cfg: OpenClawConfig): Settings {
  return cfg.channels?.[CHANNEL] ?? {};
}

export function resolveAccount(cfg: OpenClawConfig, requested?: string | null): ResolvedAccount {
  const accountId = requested ? normalizeAccountId(requested) : resolveDefaultAccountId(cfg);
  const { server, token, connectorId, organizationId, enabled, name } = settings(cfg).accounts?.[accountId] ?? {};
  const paired = server && token && connectorId && organizationId;
  return {
    accountId,
    name,
    enabled: settings(cfg).enabled !== false && enabled !== false,
    credential: paired ? { server, token, connectorId, organizationId } : undefined,
  };
}

export const configAdapter: ChannelPlugin<ResolvedAccount>["config"] = {
  ...createScopedChannelConfigBase({
    sectionKey: CHANNEL,
    listAccountIds,
    resolveAccount,
    defaultAccountId: resolveDefaultAccountId,
    clearBaseFields: [],
    allowTopLevel: false,
  }),
  isConfigured: (account) => account.credential !== undefined,
  unconfiguredReason: () => "not paired; run openclaw channels add --channel holdfast",
  describeAccount: ({ accountId, name, enabled, credential }) => ({
    accountId,
    name,
    enabled,
    configured: credential !== undefined,
    baseUrl: credential?.server,
  }),
};
