// What OpenClaw needs to set the channel up and to list it, without the code that runs it.

import type { ChannelPlugin } from "openclaw/plugin-sdk/core";
import { configAdapter, type ResolvedAccount } from "./config.ts";
import { CHANNEL, configSchema, meta } from "./manifest.ts";
import { setupContract } from "./setup.ts";

export const base: ChannelPlugin<ResolvedAccount> = {
  id: CHANNEL,
  meta,
  capabilities: { chatTypes: ["direct", "group", "channel"], media: true, reactions: true },
  reload: { configPrefixes: [`channels.${CHANNEL}`] },
  config: configAdapter,
  configSchema,
  setupContract,
};
