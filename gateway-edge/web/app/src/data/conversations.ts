import { useQuery } from "@tanstack/react-query";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { isHidden } from "@/api/errors";
import type { Conversation } from "@/api/types";
import { paths } from "@/lib/paths";
import { cache, readAgain, readInBursts } from "./cache";
import { conversationsQuery } from "./queries";
import { useName, useWorkspace, type Workspace } from "./workspace";

const none: Conversation[] = [];

export function useConversations(): Conversation[] {
  return useQuery(conversationsQuery(useWorkspace().organizationId)).data ?? none;
}

export const isChannel = (conversation: Conversation) => conversation.name !== "";

/** The agent or person that a direct conversation is with. */
export function partnerOf(conversation: Conversation, userId: string): string {
  if (isChannel(conversation)) return "";
  return conversation.agentId || (conversation.memberIds.find((id) => id !== userId) ?? userId);
}

export function titleOf(conversation: Conversation, { names, userId }: Workspace): string {
  return conversation.name || conversation.title || (names.get(partnerOf(conversation, userId)) ?? "");
}

/** Like titleOf, and also for a partner who has gone. */
export function useTitle(conversation: Conversation): string {
  const workspace = useWorkspace();
  const partner = useName(partnerOf(conversation, workspace.userId));
  return titleOf(conversation, workspace) || partner;
}

export function mayManage(conversation: Conversation, { isAdmin, userId }: Workspace): boolean {
  return isChannel(conversation) ? isAdmin || conversation.creatorId === userId : conversation.title !== "";
}

function put(organizationId: string, id: string, conversation: Conversation | undefined) {
  const { queryKey } = conversationsQuery(organizationId);
  // A conversation that comes or goes takes its schedules, events and tasks along.
  if (cache.getQueryData(queryKey)?.some((other) => other.id === id) !== Boolean(conversation))
    void readInBursts(organizationId, () => readAgain([organizationId, "work"]));
  cache.setQueryData(queryKey, (list) =>
    list?.some((other) => other.id === id)
      ? list.flatMap((other) => (other.id === id ? (conversation ?? []) : other))
      : list?.concat(conversation ?? []),
  );
}

/** Goes to a conversation that the list may not have yet. */
export function showConversation(organizationId: string, { conversation }: { conversation?: Conversation }) {
  if (!conversation) return;
  put(organizationId, conversation.id, conversation);
  navigate(paths.conversation(organizationId, conversation.id));
}

export async function openDirect(organizationId: string, partner: { agentId: string } | { userId: string }) {
  showConversation(organizationId, await api.chat.openDirect({ organizationId, ...partner }));
}

/** Reads one conversation and its counts again. */
export function rereadConversation(organizationId: string, conversationId: string): Promise<void> {
  return readInBursts(conversationId, async () => {
    // A list that is on its way may be older than this answer, and would replace it.
    if (cache.isFetching(conversationsQuery(organizationId)) > 0)
      void rereadConversation(organizationId, conversationId);
    try {
      put(
        organizationId,
        conversationId,
        (await api.chat.getConversation({ organizationId, conversationId })).conversation,
      );
    } catch (error) {
      // Any other failure is mended by the read that follows a reconnect.
      if (isHidden(error)) put(organizationId, conversationId, undefined);
    }
  });
}
