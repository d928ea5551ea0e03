// A target, as OpenClaw stores it for schedules and interrupted turns, is "<conversation>@<agent>". OpenClaw
// does not tell a channel which agent is sending, so the target is what carries the author of a post.

export type Address = { conversation: string; agentId?: string };

export function formatAddress({ conversation, agentId }: Address): string {
  return agentId ? `${conversation}@${agentId}` : conversation;
}

export function parseAddress(target: string): Address | undefined {
  const [, conversation, agentId] =
    /^(?:holdfast:)?(?:channel:|group:|user:|#)?((?:ch|dm)_[\w-]{1,125})(?:@([\w-]{1,128}))?$/.exec(
      target.trim().toLowerCase(),
    ) ?? [];
  return conversation ? { conversation, agentId } : undefined;
}

export function sameConversation(one: string, other = ""): boolean {
  const conversation = parseAddress(one)?.conversation;
  return conversation !== undefined && conversation === parseAddress(other)?.conversation;
}

export const ADDRESS_HINT = "a Holdfast conversation's id, which starts with ch_ or dm_";
