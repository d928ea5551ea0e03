// The message tool: reactions, and sends that know their author.

import { randomUUID } from "node:crypto";
import { jsonResult, readReactionParams } from "openclaw/plugin-sdk/channel-actions";
import type { ChannelPlugin } from "openclaw/plugin-sdk/core";
import { sameConversation } from "./address.ts";
import { marked } from "./outbound.ts";
import { isText } from "./protocol.ts";
import { latestTurn } from "./shared.ts";

// OpenClaw starts a message to another conversation with the id of the one that it came from.
const ORIGIN_MARK = /^\[from #?(ch|dm)_[\w@-]+\] /;

export const actions: ChannelPlugin["actions"] = {
  describeMessageTool: () => ({ actions: ["send", "react"] }),
  supportsAction: ({ action }) => action === "react",

  prepareSendPayload: ({ ctx, to, payload }) => {
    const latest = latestTurn(ctx.sessionKey);
    const open = latest?.account.openTurn(latest.note.conversation)?.note;
    const inTurn = open && open.sessionKey === ctx.sessionKey && sameConversation(to, open.conversation);
    const mark = { agentId: ctx.agentId ?? undefined, eventId: inTurn ? open.eventId : undefined };
    return marked({ ...payload, text: payload.text?.replace(ORIGIN_MARK, "") }, mark);
  },

  handleAction: async ({ params, sessionKey }) => {
    const latest = latestTurn(sessionKey);
    if (!latest) throw new Error("An agent can react only in the Holdfast conversation that it is answering.");
    const { account, note } = latest;
    const { emoji, remove } = readReactionParams(params, { removeErrorMessage: "Name the emoji to remove." });
    const eventId = isText(params.messageId) ? params.messageId : note.eventId;
    const outbound_id = randomUUID();
    await account.link.ask({
      type: "message.react",
      outbound_id,
      event_id: eventId,
      emoji,
      remove,
      agent_id: note.agentId,
    });
    const open = account.openTurn(note.conversation);
    if (open?.note.eventId === eventId && !remove) open.reacted = true;
    return jsonResult({ ok: true, [remove ? "removed" : "added"]: emoji });
  },
};
