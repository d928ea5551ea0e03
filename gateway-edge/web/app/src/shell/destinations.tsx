import {
  CalendarDays,
  Clock,
  FolderPlus,
  Keyboard,
  ListTodo,
  type LucideIcon,
  MessageSquarePlus,
  Monitor,
  Moon,
  Plus,
  Sun,
  UserPlus,
} from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Conversation } from "@/api/types";
import { ConversationIcon } from "@/chat/ConversationIcon";
import { openDirect, partnerOf, titleOf } from "@/data/conversations";
import type { Workspace } from "@/data/workspace";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { setTheme } from "@/lib/theme";
import { sectionsFor } from "@/settings/sections";
import { Avatar } from "@/ui/Avatar";
import { attempt } from "@/ui/toast";
import { dialogs } from "./dialogs";
import { pagesFor } from "./pages";

/** A line in the quick switcher. */
export interface Destination {
  id: string;
  label: string;
  detail?: string;
  picture: ReactNode;
  go: () => void;
}

/** Conversations: the unread first, then the latest. */
export function places(workspace: Workspace, conversations: Conversation[]): Destination[] {
  const { organizationId, projects, names } = workspace;
  const unread = (conversation: Conversation) => Number(conversation.unreadCount > 0);
  return conversations
    .toSorted(
      (a, b) =>
        Number(a.archived) - Number(b.archived) ||
        unread(b) - unread(a) ||
        msOf(b.lastMessageAt) - msOf(a.lastMessageAt),
    )
    .map((conversation) => ({
      id: conversation.id,
      label: titleOf(conversation, workspace) || (conversation.agentId ? "Former agent" : "Former member"),
      detail: [
        conversation.title && names.get(conversation.agentId),
        projects.find(({ id }) => id === conversation.projectId)?.name,
        conversation.archived && "Archived",
        unread(conversation) && "Unread",
      ]
        .filter(Boolean)
        .join(" · "),
      picture: <ConversationIcon conversation={conversation} />,
      go: () => navigate(paths.conversation(organizationId, conversation.id)),
    }));
}

/** The people and agents with whom none of `conversations` is the direct one. */
export function partners(
  { organizationId, userId: self, members, agents }: Workspace,
  conversations: Conversation[],
): Destination[] {
  const met = new Set([
    self,
    ...conversations.filter(({ title }) => !title).map((conversation) => partnerOf(conversation, self)),
  ]);
  const partner = (id: string, label: string, isAgent: boolean): Destination => ({
    id,
    label,
    detail: isAgent ? "Agent" : undefined,
    picture: <Avatar name={label} square={isAgent} size="small" />,
    go: () => attempt(openDirect(organizationId, isAgent ? { agentId: id } : { userId: id })),
  });
  return [
    ...members.map(({ userId, name }) => partner(userId, name, false)),
    ...agents.map(({ id, name }) => partner(id, name, true)),
  ].filter(({ id }) => !met.has(id));
}

export function commands(workspace: Workspace): Destination[] {
  const { organizationId, self, agents, isAdmin } = workspace;
  const command = (label: string, Icon: LucideIcon, go: () => void, detail?: string): Destination => ({
    id: `command ${label}`,
    label,
    detail,
    picture: <Icon className="mx-0.5 text-muted" />,
    go,
  });
  return [
    ...pagesFor(workspace).map(({ label, icon, path }) =>
      command(label, icon, () => navigate(paths.page(organizationId, path))),
    ),
    command("New task", ListTodo, () => dialogs.task({})),
    command("New event", CalendarDays, () => dialogs.event({})),
    ...(isAdmin ? [command("New schedule", Clock, () => dialogs.schedule({}))] : []),
    command("New channel", Plus, () => dialogs.channel({})),
    command("New project", FolderPlus, () => dialogs.project({})),
    ...(agents.length > 0 ? [command("New session", MessageSquarePlus, () => dialogs.session({}))] : []),
    ...(isAdmin ? [command("Invite someone", UserPlus, () => dialogs.invite({}))] : []),
    ...sectionsFor(workspace).map(({ label, icon, path }) =>
      command(label, icon, () => navigate(paths.settings(organizationId, path)), "Settings"),
    ),
    command("Light theme", Sun, () => setTheme("light")),
    command("Dark theme", Moon, () => setTheme("dark")),
    command("System theme", Monitor, () => setTheme("system")),
    command("Keyboard shortcuts", Keyboard, () => dialogs.shortcuts({})),
    ...self.memberships
      .filter((other) => other.organizationId !== organizationId)
      .map(({ organizationId: id, organizationName: label }) => ({
        id,
        label,
        detail: "Organization",
        picture: <Avatar name={label} square size="small" />,
        go: () => navigate(paths.organization(id)),
      })),
  ];
}
