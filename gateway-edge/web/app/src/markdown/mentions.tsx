import clsx from "clsx";
import type { ReactNode } from "react";
import type { Workspace } from "@/data/workspace";
import { escapeRegExp, fold } from "@/lib/text";

// This only colours text and offers completions. The server decides who is woken or notified.

export const groups = [
  { name: "agents", detail: "Wakes every agent shared with you", people: false },
  { name: "humans", detail: "Notifies every person here", people: true },
  { name: "all", detail: "Notifies every person here", people: true },
  { name: "everyone", detail: "Notifies people and wakes agents", people: true },
];

// Scripts that are written without spaces need none around a mention.
const wordLetter = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}_]`;

/** The source of a pattern for an @ that can start a mention. */
export const mentionSign = `(?<!${wordLetter}|[@.])[@＠]`;

const patterns = new WeakMap<Workspace, RegExp>();

function patternOf(workspace: Workspace): RegExp {
  let pattern = patterns.get(workspace);
  if (!pattern) {
    const names = [...workspace.names.values(), ...groups.map(({ name }) => name)].sort((a, b) => b.length - a.length);
    pattern = new RegExp(`(${mentionSign}(?:${names.map(escapeRegExp).join("|")})(?!${wordLetter}))`, "iu");
    patterns.set(workspace, pattern);
  }
  return pattern;
}

export function markMentions(text: string, workspace: Workspace): ReactNode {
  if (!/[@＠]/.test(text)) return text;
  return text.split(patternOf(workspace)).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const name = fold(piece.slice(1));
    const own = name === fold(workspace.self.name) || groups.some((group) => group.people && group.name === name);
    return (
      <span
        // biome-ignore lint/suspicious/noArrayIndexKey: a piece has no identity but its place
        key={index}
        className={clsx(
          "rounded-md px-1 py-px font-medium",
          own ? "bg-warn-soft text-warn" : "bg-accent-soft text-link",
        )}
      >
        {piece}
      </span>
    );
  });
}
