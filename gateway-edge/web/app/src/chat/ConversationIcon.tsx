import { Hash, Lock, Megaphone, MessageSquare } from "lucide-react";
import { ChannelPurpose, type Conversation } from "@/api/types";
import { isChannel, useTitle } from "@/data/conversations";
import { Avatar } from "@/ui/Avatar";

export function ConversationIcon({ conversation, large }: { conversation: Conversation; large?: boolean }) {
  const title = useTitle(conversation);
  if (!isChannel(conversation) && !conversation.title) {
    return <Avatar name={title} square={conversation.agentId !== ""} size={large ? "large" : "small"} />;
  }
  const open = conversation.purpose === ChannelPurpose.ANNOUNCEMENTS ? Megaphone : Hash;
  const Icon = conversation.title ? MessageSquare : conversation.private ? Lock : open;
  return (
    <span
      className={`grid shrink-0 place-items-center text-muted ${large ? "size-12 rounded-xl border bg-sunken" : "size-5"}`}
    >
      <Icon className={large ? "size-6" : undefined} />
    </span>
  );
}
