import { CircleAlert, Clock, Paperclip } from "lucide-react";
import { discard, resend, type Unsent, useOutbox } from "@/data/outbox";
import { useWorkspace } from "@/data/workspace";
import { useConnection } from "@/live/connection";
import { Markdown } from "@/markdown/Markdown";
import { Badge } from "@/ui/Badge";
import { copy } from "@/ui/Copy";
import { attempt } from "@/ui/toast";

import { MessageFrame } from "./MessageFrame";

export function UnsentItem({ unsent, continues }: { unsent: Unsent; continues: boolean }) {
  const { userId } = useWorkspace();
  const lost = useConnection((state) => state === "lost");
  const delay = useOutbox(({ delays }) => delays[unsent.conversationId]);
  const { refusal } = unsent;
  return (
    <MessageFrame authorId={userId} atMs={unsent.writtenAt} continues={continues} aria-busy={!refusal}>
      <div className="text-muted">
        <Markdown text={unsent.text} />
      </div>
      {unsent.files.map(({ id, name }) => (
        <p key={id} className="flex items-center gap-1.5 text-muted">
          <Paperclip />
          <bdi className="truncate">{name}</bdi>
        </p>
      ))}
      {(refusal || delay || lost) && (
        <p className="mt-1 flex flex-wrap items-center gap-x-2 text-[0.8125rem] text-muted">
          <Badge tone={refusal ? "danger" : "warn"}>
            {refusal ? <CircleAlert className="size-3.5" /> : <Clock className="size-3.5" />}
            Unsent
          </Badge>
          {refusal ?? (lost ? "Waiting for a connection." : delay)}
          {refusal && (
            <>
              <button type="button" className="link" onClick={() => resend(unsent)}>
                Send again
              </button>
              <button type="button" className="link" onClick={() => attempt(copy(unsent.text), "Text copied")}>
                Copy text
              </button>
            </>
          )}
          <button type="button" className="link" onClick={() => discard(unsent)}>
            Discard
          </button>
        </p>
      )}
    </MessageFrame>
  );
}
