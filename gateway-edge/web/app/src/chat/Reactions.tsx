import * as Popover from "@radix-ui/react-popover";
import { SmilePlus } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import type { Message } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { formatNames } from "@/lib/format";
import { IconButton } from "@/ui/Button";
import { attempt } from "@/ui/toast";
import { EmojiPicker } from "./EmojiPicker";
import { useRoom } from "./roomContext";

function useToggle(message: Message) {
  const { organizationId, userId } = useWorkspace();
  return (emoji: string) => {
    const remove = message.reactions.some((given) => given.emoji === emoji && given.reactorIds.includes(userId));
    attempt(
      api.chat.setReaction({
        organizationId,
        conversationId: message.conversationId,
        messageId: message.id,
        emoji,
        remove,
      }),
    );
  };
}

export function Reactions({ message }: { message: Message }) {
  const { userId, names } = useWorkspace();
  const { frozen } = useRoom();
  const toggle = useToggle(message);
  if (message.reactions.length === 0) return null;
  return (
    <div className="my-1 flex flex-wrap gap-1">
      {message.reactions.map(({ emoji, reactorIds }) => (
        <button
          key={emoji}
          type="button"
          disabled={frozen}
          aria-pressed={reactorIds.includes(userId)}
          title={formatNames(
            reactorIds.map((id) => names.get(id) ?? "someone"),
            8,
          )}
          onClick={() => toggle(emoji)}
          className="flex h-6.5 items-center gap-1.5 rounded-full border bg-surface px-2 text-soft hover:border-edge aria-pressed:border-link/40 aria-pressed:bg-accent-soft aria-pressed:text-link"
        >
          {emoji} <span className="text-xs font-medium tabular-nums">{reactorIds.length}</span>
        </button>
      ))}
    </div>
  );
}

export function AddReaction({ message, onOpenChange }: { message: Message; onOpenChange: (open: boolean) => void }) {
  const [open, setOpen] = useState(false);
  const toggle = useToggle(message);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild onClick={() => onOpenChange(true)}>
        <IconButton icon={SmilePlus} label="Add a reaction" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Reactions"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={() => onOpenChange(false)}
          className="floating p-2"
        >
          <EmojiPicker
            onPick={(emoji) => {
              toggle(emoji);
              setOpen(false);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
