import { useEffect } from "react";
import { api } from "@/api/client";
import { mayManage, useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { closeDialog, Dialog } from "@/ui/Dialog";
import { Roster } from "./Roster";

export default function ChannelMembersDialog({ conversationId }: { conversationId: string }) {
  const workspace = useWorkspace();
  const { organizationId, members, projects } = workspace;
  const channel = useConversations().find(({ id }) => id === conversationId);
  useEffect(() => (channel ? undefined : closeDialog()), [channel]);
  if (!channel) return null;
  const project = projects.find(({ id }) => id === channel.projectId);
  return (
    <Dialog title={`Members of #${channel.name}`} description="Whoever you add can read all of its history.">
      <Roster
        memberIds={channel.memberIds}
        candidates={members.filter(({ userId }) => project?.memberIds.includes(userId) ?? true)}
        mayRemoveOthers={mayManage(channel, workspace)}
        add={(userId) => api.chat.addChannelMember({ organizationId, conversationId, userId })}
        remove={(userId) => api.chat.removeChannelMember({ organizationId, conversationId, userId })}
      />
    </Dialog>
  );
}
