import { type KeyboardEvent, type RefObject, useState } from "react";
import type { Conversation } from "@/api/types";
import { isChannel } from "@/data/conversations";
import { useWorkspace, type Workspace } from "@/data/workspace";
import { matching } from "@/lib/text";
import { endsInCode } from "@/markdown/fences";
import { groups, mentionSign } from "@/markdown/mentions";

export interface Candidate {
  id: string;
  name: string;
  kind: "agent" | "person" | "group";
  detail: string;
}

const shownMax = 7;
const typedLengthMax = 60;
const unfinished = new RegExp(`${mentionSign}((?!\\s)[^@＠\\n]*)$`, "u");

function candidatesOf(conversation: Conversation, { agents, members, projects, userId }: Workspace): Candidate[] {
  const readers =
    conversation.memberIds.length > 0
      ? conversation.memberIds
      : projects.find(({ id }) => id === conversation.projectId)?.memberIds;
  const others = members.filter((member) => member.userId !== userId && (readers?.includes(member.userId) ?? true));
  // A mention is only a name, so there is no choosing between people who share one.
  const people = [...Map.groupBy(others, ({ name }) => name)].map(
    ([name, { length }]): Candidate => ({
      id: `@${name}`,
      name,
      kind: "person",
      detail: length > 1 ? `Mentions the ${length} people of this name` : "",
    }),
  );
  if (!isChannel(conversation)) return people;
  return [
    ...agents.map(
      ({ id, name, connectorName }): Candidate => ({ id, name, kind: "agent", detail: `Agent on ${connectorName}` }),
    ),
    ...people,
    ...groups.map(({ name, detail }): Candidate => ({ id: name, name, kind: "group", detail })),
  ];
}

/** Completes the name that is being typed after an @. */
export function useMentions(conversation: Conversation, text: string, input: RefObject<HTMLTextAreaElement | null>) {
  const workspace = useWorkspace();
  const [caret, setCaret] = useState(-1);
  const [highlight, setHighlight] = useState({ typed: "", index: 0 });
  const [dismissedAt, setDismissedAt] = useState(-1);

  const typed = caret < 0 ? undefined : unfinished.exec(text.slice(Math.max(0, caret - typedLengthMax), caret))?.[1];
  const start = typed === undefined ? -1 : caret - typed.length;
  if (dismissedAt >= 0 && start !== dismissedAt) setDismissedAt(-1);
  const closed = typed === undefined || start === dismissedAt || endsInCode(text.slice(0, start));
  const candidates = closed
    ? []
    : matching(candidatesOf(conversation, workspace), typed, ({ name }) => name).slice(0, shownMax);
  const index = highlight.typed === typed ? highlight.index : 0;

  function pick({ name }: Candidate) {
    input.current?.setSelectionRange(start, caret);
    // Unlike setting the value, this leaves the browser's undo history whole.
    document.execCommand("insertText", false, `${name} `);
    setDismissedAt(start);
  }

  /** Reports whether the key was the list's. */
  function takeKey(event: KeyboardEvent): boolean {
    const active = candidates[index];
    if (!active || event.shiftKey || event.altKey) return false;
    const step = { ArrowDown: 1, ArrowUp: candidates.length - 1 }[event.key];
    if (step) setHighlight({ typed: typed ?? "", index: (index + step) % candidates.length });
    else if (event.key === "Enter" || event.key === "Tab") pick(active);
    else if (event.key === "Escape") setDismissedAt(start);
    else return false;
    return true;
  }

  return { candidates, index, pick, takeKey, setCaret };
}
