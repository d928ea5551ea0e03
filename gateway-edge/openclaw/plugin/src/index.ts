import { defineChannelPluginEntry } from "openclaw/plugin-sdk/channel-core";
import type { ChannelPlugin, PluginRuntime } from "openclaw/plugin-sdk/core";
import { actions } from "./actions.ts";
import { ADDRESS_HINT, formatAddress, parseAddress, sameConversation } from "./address.ts";
import { base } from "./base.ts";
import type { ResolvedAccount } from "./config.ts";
import { startAccount } from "./gateway.ts";
import { CHANNEL, meta, TOOL_NAMES } from "./manifest.ts";
import { messageAdapter, send } from "./outbound.ts";
import { chatKind, deniedTools, isDenied, sessionKey } from "./privacy.ts";
import { accountIdFor, latestTurn } from "./shared.ts";
import { toolFor } from "./tools.ts";

let runtime: PluginRuntime;

const plugin: ChannelPlugin<ResolvedAccount> = {
  ...base,
  gateway: { startAccount: (context) => startAccount(runtime, context) },
  message: messageAdapter,
  // OpenClaw gets no chunker: it would lose the rest of a reply after a failure between two chunks.
  outbound: {
    deliveryMode: "direct",
    sendPayloadGroupsMedia: true,
    sendText: send,
    sendMedia: send,
    sendPayload: send,
    targetsMatchForReplySuppression: ({ originTarget, targetKey }) => sameConversation(originTarget, targetKey),
  },
  actions,
  groups: { resolveToolPolicy: ({ groupId }) => ({ deny: deniedTools(chatKind(groupId ?? "", false)) }) },
  threading: {
    matchesToolContextTarget: ({ target, toolContext }) => sameConversation(target, toolContext.currentChannelId),
  },
  messaging: {
    targetPrefixes: [CHANNEL],
    targetResolver: { looksLikeId: (target) => parseAddress(target) !== undefined, hint: ADDRESS_HINT },
    // A schedule keeps the target that this gives, and so its post names the agent that ran it.
    resolveOutboundSessionRoute: ({ cfg, agentId, accountId, target }) => {
      const id = parseAddress(target)?.conversation;
      if (!id) return null;
      const keyAs = (withOwner: boolean) =>
        sessionKey(accountIdFor(cfg, accountId, id), agentId, chatKind(id, withOwner), id);
      const withOwner = latestTurn(keyAs(true)) !== undefined;
      const kind = chatKind(id, withOwner);
      return {
        sessionKey: keyAs(withOwner),
        baseSessionKey: keyAs(withOwner),
        peer: { kind, id },
        chatType: kind,
        from: `${CHANNEL}:${kind}:${id}`,
        to: formatAddress({ conversation: id, agentId }),
      };
    },
  },
};

export default defineChannelPluginEntry({
  id: CHANNEL,
  name: meta.label,
  description: meta.blurb,
  plugin,
  setRuntime: (given) => {
    runtime = given;
  },
  // Tools and hooks that are registered any later have no effect on turns.
  registerCapabilities: (api) => {
    for (const name of TOOL_NAMES) api.registerTool((context) => toolFor(name, context.sessionKey), { name });
    api.on("before_tool_call", ({ toolName }, context) =>
      isDenied(toolName, context.sessionKey)
        ? { block: true, blockReason: "Holdfast keeps each person's conversations apart." }
        : undefined,
    );
  },
});
