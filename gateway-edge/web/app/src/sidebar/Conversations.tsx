import { MessageSquarePlus, Plug, Plus, UserPlus } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { ChannelPurpose, type Conversation } from "@/api/types";
import { isChannel, openDirect, useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { count, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { byName } from "@/lib/text";
import { dialogs } from "@/shell/dialogs";
import { openSwitcher } from "@/shell/Switcher";
import { Avatar } from "@/ui/Avatar";
import { IconButton } from "@/ui/Button";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";
import { ConversationLink } from "./ConversationLink";
import { Group } from "./Group";

// A Gateway can announce thousands. The rest are in the quick switcher.
const unmetAgentsMax = 12;

const isGeneral = ({ purpose }: Conversation) => Number(purpose === ChannelPurpose.GENERAL);
const channelOrder = (a: Conversation, b: Conversation) => isGeneral(b) - isGeneral(a) || byName(a, b);
const latestFirst = (a: Conversation, b: Conversation) =>
  msOf(b.lastMessageAt) - msOf(a.lastMessageAt) || a.id.localeCompare(b.id);
const links = (list: Conversation[]) =>
  list.map((conversation) => <ConversationLink key={conversation.id} conversation={conversation} />);

export function Conversations() {
  const { ownProjects, agents, members, isAdmin } = useWorkspace();
  const current = useConversations().filter(({ archived }) => !archived);
  const byProject = Map.groupBy(current, ({ projectId }) =>
    ownProjects.some(({ id }) => id === projectId) ? projectId : "",
  );
  const loose = byProject.get("") ?? [];
  return (
    <>
      <Group
        id="channels"
        title="Channels"
        action={<IconButton icon={Plus} label="New channel" onClick={() => dialogs.channel({})} />}
      >
        {links(loose.filter(isChannel).sort(channelOrder))}
      </Group>
      {ownProjects.map(({ id: projectId, name }) => {
        const inside = byProject.get(projectId) ?? [];
        const items = [
          { label: "New channel", icon: Plus, run: () => dialogs.channel({ projectId }) },
          agents.length > 0 && {
            label: "New session",
            icon: MessageSquarePlus,
            run: () => dialogs.session({ projectId }),
          },
        ];
        return (
          <Group
            key={projectId}
            id={projectId}
            title={name}
            action={<Menu trigger={<IconButton icon={Plus} label={`Add to ${name}`} />} groups={[items]} />}
          >
            {links(inside.filter(isChannel).sort(channelOrder))}
            {links(inside.filter(({ title }) => title).sort(latestFirst))}
          </Group>
        );
      })}
      <Agents conversations={loose.filter(({ agentId }) => agentId)} />
      <Group
        id="people"
        title="Direct messages"
        action={<IconButton icon={Plus} label="New direct message" onClick={() => openSwitcher(true)} />}
      >
        {links(loose.filter((conversation) => !isChannel(conversation) && !conversation.agentId).sort(latestFirst))}
        {members.length === 1 && isAdmin && (
          <button type="button" className="nav-item text-muted" onClick={() => dialogs.invite({})}>
            <UserPlus className="mx-0.5" /> Invite someone
          </button>
        )}
      </Group>
    </>
  );
}

function Agents({ conversations }: { conversations: Conversation[] }) {
  const { organizationId, agents } = useWorkspace();
  const connect = paths.page(organizationId, "connect");
  const byAgent = Map.groupBy(conversations, ({ agentId }) => agentId);
  const unlisted = new Set(agents.filter(({ id }) => !byAgent.has(id)).slice(unmetAgentsMax));
  const known = new Set(agents.map(({ id }) => id));
  const items = [
    agents.length > 0 && { label: "New session", icon: MessageSquarePlus, run: () => dialogs.session({}) },
    { label: "Connect an agent", icon: Plug, run: () => navigate(connect) },
  ];
  return (
    <Group
      id="agents"
      title="Agents"
      action={<Menu trigger={<IconButton icon={Plus} label="Add a session or agent" />} groups={[items]} />}
    >
      {agents
        .filter((agent) => !unlisted.has(agent))
        .map(({ id: agentId, name }) => {
          const own = byAgent.get(agentId) ?? [];
          const general = own.find(({ title }) => !title);
          return (
            <div key={agentId} className="space-y-px">
              {general ? (
                <ConversationLink conversation={general} />
              ) : (
                <button
                  type="button"
                  data-conversation
                  className="nav-item"
                  onClick={() => attempt(openDirect(organizationId, { agentId }))}
                >
                  <Avatar name={name} square size="small" />
                  <span className="truncate">{name}</span>
                </button>
              )}
              <div className="space-y-px pl-5 empty:hidden">
                {links(own.filter(({ title }) => title).sort(latestFirst))}
              </div>
            </div>
          );
        })}
      {links(conversations.filter(({ agentId }) => !known.has(agentId)).sort(latestFirst))}
      {unlisted.size > 0 && (
        <button type="button" className="nav-item pl-9 text-muted" onClick={() => openSwitcher(true)}>
          {count(unlisted.size, "more agent")}
        </button>
      )}
      {agents.length === 0 && (
        <Link href={connect} className="nav-item text-muted">
          <Plug className="mx-0.5" /> Connect an agent
        </Link>
      )}
    </Group>
  );
}
