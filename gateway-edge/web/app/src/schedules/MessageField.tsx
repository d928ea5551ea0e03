import { useId, useRef } from "react";
import type { Conversation } from "@/api/types";
import { MentionList } from "@/composer/MentionList";
import { useMentions } from "@/composer/useMentions";
import { WakeLine } from "@/composer/WakeLine";
import { useWorkspace } from "@/data/workspace";
import { isComposing } from "@/lib/keys";
import { TextArea } from "@/ui/Field";

interface Props {
  conversation: Conversation;
  text: string;
  onChange: (text: string) => void;
}

/** Like the composer, it completes names and says who will wake. */
export function MessageField({ conversation, text, onChange }: Props) {
  const { organizationId } = useWorkspace();
  const input = useRef<HTMLTextAreaElement>(null);
  const mentions = useMentions(conversation, text, input);
  const listId = useId();
  const completing = mentions.candidates.length > 0;
  return (
    <div className="mb-2">
      <div className="relative">
        <TextArea
          ref={input}
          label="Message"
          required
          aria-autocomplete="list"
          aria-controls={completing ? listId : undefined}
          aria-activedescendant={completing ? `${listId}-${mentions.index}` : undefined}
          data-takes-escape={completing || undefined}
          value={text}
          onChange={({ target }) => {
            onChange(target.value);
            mentions.setCaret(target.selectionEnd);
          }}
          onSelect={({ currentTarget }) => mentions.setCaret(currentTarget.selectionEnd)}
          onBlur={() => mentions.setCaret(-1)}
          onKeyDown={(event) => !isComposing(event) && mentions.takeKey(event) && event.preventDefault()}
        />
        {completing && (
          <MentionList
            below
            id={listId}
            candidates={mentions.candidates}
            index={mentions.index}
            onPick={mentions.pick}
          />
        )}
      </div>
      {conversation.id ? (
        <WakeLine
          address={{ organizationId, conversationId: conversation.id, threadId: "" }}
          conversation={conversation}
          text={text}
        />
      ) : (
        <div className="h-6" />
      )}
    </div>
  );
}
