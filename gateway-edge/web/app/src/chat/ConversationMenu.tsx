import { Archive, ArchiveRestore, MessageSquarePlus, Settings2, Users } from "lucide-react";
import { api } from "@/api/client";
import type { Conversation } from "@/api/types";
import { isChannel, mayManage } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { dialogs } from "@/shell/dialogs";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";

export function ConversationMenu({ conversation, label }: { conversation: Conversation; label: string }) {
  const workspace = useWorkspace();
  const { organizationId, names } = workspace;
  const { id: conversationId, agentId, projectId, archived } = conversation;
  const manages = mayManage(conversation, workspace);
  const channel = isChannel(conversation);
  const items = [
    names.has(agentId) && {
      label: "New session",
      icon: MessageSquarePlus,
      run: () => dialogs.session({ agentId, projectId }),
    },
    channel &&
      conversation.private && { label: "Members", icon: Users, run: () => dialogs.channelMembers({ conversationId }) },
    manages && {
      label: channel ? "Edit channel" : "Edit session",
      icon: Settings2,
      run: () => (channel ? dialogs.channel : dialogs.session)({ conversation }),
    },
    manages && {
      label: archived ? "Restore" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      run: () => attempt(api.chat.updateConversation({ organizationId, conversationId, archived: !archived })),
    },
  ];
  return <Menu trigger={label} groups={[items]} />;
}
