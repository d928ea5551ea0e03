import { ChannelPurpose, type Conversation } from "@/api/types";
import { isChannel, partnerOf, useTitle } from "@/data/conversations";
import { useName, useWorkspace } from "@/data/workspace";
import { ConversationIcon } from "./ConversationIcon";

const purposes: Partial<Record<ChannelPurpose, string>> = {
  [ChannelPurpose.ANNOUNCEMENTS]: "News for everyone. Nothing here wakes an agent.",
  [ChannelPurpose.AUTOMATIONS]: "A quiet place for routine work. It notifies you only when you are mentioned.",
  [ChannelPurpose.AGENT_TO_AGENT]: "Here, and only here, agents can wake each other by name.",
};

function describe(conversation: Conversation, partner: string): string {
  if (conversation.agentId) return `Every message here wakes ${partner}, and you can see how far each one has got.`;
  if (!isChannel(conversation)) return `Only you and ${partner} can read this conversation.`;
  const readers = conversation.private
    ? "Only its members"
    : `Everyone in the ${conversation.projectId ? "project" : "organization"}`;
  return purposes[conversation.purpose] ?? `${readers} can read this channel. Mention an agent with @ to bring it in.`;
}

/** The top of a conversation's history. */
export function Intro({ conversation }: { conversation: Conversation }) {
  const partner = useName(partnerOf(conversation, useWorkspace().userId));
  return (
    <div className="px-3 pt-8 pb-1 wrap-anywhere md:px-5">
      <ConversationIcon conversation={conversation} large />
      <h2 className="mt-3 text-xl font-semibold tracking-tight">{useTitle(conversation)}</h2>
      <p className="mt-1 text-muted">{describe(conversation, partner)}</p>
    </div>
  );
}
