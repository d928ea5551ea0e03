import { Bell, BellOff, Search } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { type Conversation, NotificationLevel } from "@/api/types";
import { useTitle } from "@/data/conversations";
import { useName, useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { PageHeader } from "@/shell/PageHeader";
import { IconButton } from "@/ui/Button";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";
import { ConversationIcon } from "./ConversationIcon";
import { ConversationMenu } from "./ConversationMenu";

const levels = [
  { level: NotificationLevel.ALL, label: "Every message" },
  { level: NotificationLevel.MENTIONS, label: "Only mentions" },
  { level: NotificationLevel.NONE, label: "Nothing" },
];

export function ConversationHeader({ conversation }: { conversation: Conversation }) {
  const { organizationId, agents, projects } = useWorkspace();
  const { id: conversationId, agentId, notificationLevel } = conversation;
  const agentName = useName(agentId);
  const agent = agents.find(({ id }) => id === agentId);
  const project = projects.find(({ id }) => id === conversation.projectId);
  const detail = [
    project?.name,
    conversation.title && `Session with ${agentName}`,
    agent && `Runs on ${agent.connectorName}`,
    conversation.topic,
  ];

  return (
    <PageHeader
      icon={<ConversationIcon conversation={conversation} />}
      title={useTitle(conversation)}
      detail={detail.filter(Boolean).join(" · ")}
    >
      <IconButton
        icon={Search}
        label="Search this conversation"
        onClick={() => navigate(paths.page(organizationId, `search?in=${conversationId}`))}
      />
      <Menu
        trigger={
          <IconButton icon={notificationLevel === NotificationLevel.NONE ? BellOff : Bell} label="Notify me of" />
        }
        groups={[
          levels.map(({ level, label }) => ({
            label,
            checked: level === notificationLevel,
            run: () => attempt(api.chat.setNotificationLevel({ organizationId, conversationId, level })),
          })),
        ]}
      />
      <ConversationMenu conversation={conversation} label="Conversation actions" />
    </PageHeader>
  );
}
