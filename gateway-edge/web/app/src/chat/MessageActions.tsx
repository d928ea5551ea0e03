import clsx from "clsx";
import { Copy, Link2, MessagesSquare, Pencil, Route, Trash2 } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import type { Message } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { showTimeline } from "@/delivery/actions";
import { paths } from "@/lib/paths";
import { IconButton } from "@/ui/Button";
import { copy } from "@/ui/Copy";
import { confirmThen } from "@/ui/Form";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";
import { AddReaction } from "./Reactions";
import { useRoom } from "./roomContext";

interface Props {
  message: Message;
  /** The row only has the focus. After a click with a mouse, that is no reason to show. */
  shy: boolean;
  /** Says whether one of its menus is open. */
  onHold: (held: boolean) => void;
}

export function MessageActions({ message, shy, onHold }: Props) {
  const { userId } = useWorkspace();
  const { organizationId, conversationId, threadId, frozen, moderated, setEditingId } = useRoom();
  const own = message.authorId === userId;

  const remove = () =>
    confirmThen({
      title: "Remove this message?",
      description: "Its text and files are erased for everyone, and no agent that is still waiting will get it.",
      submit: "Remove",
      onSubmit: () => api.chat.removeMessage({ organizationId, conversationId, messageId: message.id }),
    });

  return (
    <div
      role="toolbar"
      aria-label="Message actions"
      className={clsx(
        "absolute -top-3.5 right-3 z-10 flex rounded-[0.625rem] border bg-raised p-0.5 shadow-sm md:right-5",
        shy && "group-focus-visible:opacity-100 group-has-focus-visible:opacity-100 pointer-fine:opacity-0",
      )}
    >
      {!frozen && <AddReaction message={message} onOpenChange={onHold} />}
      {!threadId && (
        <IconButton
          icon={MessagesSquare}
          label="Reply in thread"
          onClick={() =>
            navigate(paths.conversation(organizationId, conversationId, { thread: message.threadId || message.id }))
          }
        />
      )}
      <Menu
        trigger="More actions"
        onOpenChange={onHold}
        groups={[
          [
            own && !frozen && { label: "Edit", icon: Pencil, run: () => setEditingId(message.id) },
            { label: "Copy text", icon: Copy, run: () => attempt(copy(message.text), "Text copied") },
            {
              label: "Copy link",
              icon: Link2,
              run: () => attempt(copy(location.origin + paths.message(organizationId, message)), "Link copied"),
            },
            message.deliveries.length > 0 && {
              label: "Delivery timeline",
              icon: Route,
              run: () => showTimeline(message),
            },
          ],
          [(own || moderated) && { label: "Remove", icon: Trash2, danger: true, run: remove }],
        ]}
      />
    </div>
  );
}
