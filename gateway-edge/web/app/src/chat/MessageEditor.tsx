import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api } from "@/api/client";
import type { Message } from "@/api/types";
import { draftKey, saveDraft, useDraftPart } from "@/composer/drafts";
import { useWorkspace } from "@/data/workspace";
import { isComposing, isSubmit } from "@/lib/keys";
import { Button } from "@/ui/Button";
import { toastError } from "@/ui/toast";
import { useRoom } from "./roomContext";

export function MessageEditor({ message }: { message: Message }) {
  const room = useRoom();
  const { organizationId, conversationId, setEditingId } = room;
  const draft = draftKey(useWorkspace().userId, room, `edit/${message.id}`);
  // In a list, so that an emptied text is kept too.
  const [text] = useDraftPart<[string]>(draft) ?? [message.text];
  const input = useRef<HTMLTextAreaElement>(null);
  function close() {
    setEditingId("");
    saveDraft(draft, []);
  }
  const edit = useMutation({
    mutationFn: () => api.chat.editMessage({ organizationId, conversationId, messageId: message.id, text }),
    onSuccess: close,
    onError: toastError,
  });
  const save = () => (text === message.text ? close() : edit.mutate());

  useEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(input.current.value.length, input.current.value.length);
  }, []);

  return (
    <div className="my-1 rounded-xl border border-link bg-surface">
      <textarea
        ref={input}
        aria-label="Edit message"
        dir="auto"
        value={text}
        onChange={(event) => saveDraft(draft, [event.target.value])}
        onKeyDown={(event) => {
          if (isSubmit(event)) save();
          else if (event.key === "Escape" && !isComposing(event)) close();
          else return;
          event.preventDefault();
        }}
        className="block max-h-80 w-full resize-none px-3 pt-2 text-message outline-none field-sizing-content pointer-coarse:text-base"
      />
      <div className="flex items-center gap-2 p-2 pl-3">
        <p className="flex-1 text-xs text-muted">An edit wakes no agent.</p>
        <Button look="quiet" onClick={close}>
          Cancel
        </Button>
        <Button look="primary" disabled={edit.isPending} onClick={save}>
          Save
        </Button>
      </div>
    </div>
  );
}
