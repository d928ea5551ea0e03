import { createElement, memo } from "react";
import { Link } from "wouter";
import type { Message } from "@/api/types";
import { isByAgent } from "@/chat/MessageItem";
import { isChannel, titleOf, useConversations } from "@/data/conversations";
import { useName, useWorkspace } from "@/data/workspace";
import { formatRecent, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { plainText } from "@/markdown/parse";
import { Avatar } from "@/ui/Avatar";
import { excerpt } from "./excerpt";

export const Result = memo(function Result({ message, query }: { message: Message; query: string }) {
  const workspace = useWorkspace();
  const author = useName(message.authorId) || "Holdfast";
  const conversation = useConversations().find(({ id }) => id === message.conversationId);
  const place =
    conversation &&
    `${isChannel(conversation) ? "in #" : conversation.title ? "in " : "with "}${titleOf(conversation, workspace)}`;
  const pieces = excerpt([plainText(message.text), ...message.files.map(({ name }) => name)].join(" "), query);
  return (
    <li>
      <Link
        href={paths.message(workspace.organizationId, message)}
        className="flex gap-3 rounded-xl px-3 py-2.5 hover:bg-hover"
      >
        <Avatar name={author} square={isByAgent(message)} />
        <div className="min-w-0 flex-1">
          <div className="flex items-baseline gap-2">
            <bdi className="truncate font-semibold">{author}</bdi>
            <span className="flex-1 truncate text-muted">
              {place}
              {message.threadId && ", in a thread"}
            </span>
            <time className="shrink-0 text-xs text-muted">{formatRecent(msOf(message.createdAt))}</time>
          </div>
          {createElement(
            "p",
            { dir: "auto", className: "line-clamp-3 text-soft wrap-anywhere" },
            ...pieces.map((piece, index) => (index % 2 ? createElement("mark", null, piece) : piece)),
          )}
        </div>
      </Link>
    </li>
  );
});
