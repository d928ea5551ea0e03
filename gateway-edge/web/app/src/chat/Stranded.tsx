import { saveDraft, useDraftsIn } from "@/composer/drafts";
import { discard, useOutbox } from "@/data/outbox";
import { Button } from "@/ui/Button";
import { copy } from "@/ui/Copy";
import { attempt } from "@/ui/toast";

/** What the person wrote for a conversation that they can no longer reach. */
export default function Stranded({ conversationId }: { conversationId: string }) {
  const unsent = useOutbox(({ unsent }) => unsent).filter((message) => message.conversationId === conversationId);
  const drafts = useDraftsIn(conversationId);
  if (unsent.length + drafts.length === 0) return null;
  return (
    <ul aria-label="What you wrote here" className="mx-auto w-full max-w-2xl space-y-2 overflow-y-auto p-3 md:p-5">
      {unsent.map((message) => (
        <Writing
          key={message.clientMessageId}
          label="Unsent message"
          text={message.text || message.files.map(({ name }) => name).join("\n")}
          onDiscard={() => discard(message)}
        />
      ))}
      {drafts.map(({ key, text }) => (
        <Writing key={key} label="Draft" text={text} onDiscard={() => saveDraft(key, "")} />
      ))}
    </ul>
  );
}

function Writing({ label, text, onDiscard }: { label: string; text: string; onDiscard: () => void }) {
  return (
    <li className="rounded-xl border bg-sunken p-3">
      <div className="flex items-center gap-2">
        <p className="flex-1 text-xs font-medium text-muted">{label}</p>
        <Button onClick={() => attempt(copy(text), "Text copied")}>Copy</Button>
        <Button look="quiet" onClick={onDiscard}>
          Discard
        </Button>
      </div>
      <p dir="auto" className="mt-1 text-message whitespace-pre-wrap wrap-anywhere">
        {text}
      </p>
    </li>
  );
}
