import { Link } from "wouter";
import type { Conversation } from "@/api/types";
import { isChannel, titleOf, useConversations } from "@/data/conversations";
import { useName, useWorkspace, type Workspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { Avatar } from "@/ui/Avatar";

/** A conversation's name where others of that name may be meant: "#general in Checkout". */
export function placeName(conversation: Conversation, workspace: Workspace): string {
  if (!isChannel(conversation)) return titleOf(conversation, workspace) || "Direct conversation";
  const project = workspace.projects.find(({ id }) => id === conversation.projectId);
  return `#${conversation.name}${project ? ` in ${project.name}` : ""}`;
}

export const useConversation = (id: string) => useConversations().find((listed) => listed.id === id);

export function PlaceLink({ conversation }: { conversation: Conversation }) {
  const workspace = useWorkspace();
  return (
    <Link className="link" href={paths.conversation(workspace.organizationId, conversation.id)}>
      {placeName(conversation, workspace)}
    </Link>
  );
}

export const isAgentId = (id: string) => id.startsWith("agt_");

export function Face({ id }: { id: string }) {
  return <Avatar name={useName(id)} square={isAgentId(id)} size="small" />;
}

export function Name({ id }: { id: string }) {
  return <bdi>{useName(id)}</bdi>;
}

/** A person or an agent, with their picture. */
export function Who({ id }: { id: string }) {
  return (
    <span className="flex min-w-0 items-center gap-2">
      <Face id={id} />
      <bdi className="truncate">{useName(id)}</bdi>
    </span>
  );
}
