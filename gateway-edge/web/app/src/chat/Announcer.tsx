import { useState } from "react";
import type { Message } from "@/api/types";
import { useName, useWorkspace } from "@/data/workspace";

/** Tells a screen reader of each new message. The list itself cannot, since scrolling also adds rows to it. */
export function Announcer({ newest }: { newest: Message | undefined }) {
  const { userId } = useWorkspace();
  const [firstId] = useState(newest?.id);
  const author = useName(newest?.authorId ?? "");
  const fresh = newest && newest.id !== firstId && newest.authorId !== userId;
  return (
    <p aria-live="polite" className="sr-only">
      {fresh && <span key={newest.id}>New message from {author || "Holdfast"}</span>}
    </p>
  );
}
