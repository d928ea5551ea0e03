import { lastFence } from "./fences";

// A Gateway cuts a long reply into parts, drops the white space at each cut, and gives each piece of a code block
// fences of its own.

const isRule = (line = "") => /^[\s|:-]+$/.test(line) && line.includes("|") && line.includes("-");

/** Gives the parts of a reply as one text, in which a table or code block that was cut is whole again. */
export function joinTexts(parts: string[]): string {
  const lines: string[] = [];
  let inTable = false;
  for (const [index, part] of parts.entries()) {
    const next = part.trimEnd().split("\n");
    const [first = "", second] = next;
    const last = lines.at(-1)?.trim() ?? "";
    const fence = /^(`{3,}|~{3,})$/.test(last) ? lastFence(parts[index - 1] ?? "") : undefined;
    const tableGoesOn = inTable ? first.includes("|") && !isRule(second) : last.includes("|") && isRule(first);
    if (fence && !fence.open && fence.line === first.trim()) {
      lines.pop();
      next.shift();
    } else if (index > 0 && !tableGoesOn) next.unshift("");
    for (const line of next) {
      inTable = isRule(line) || (inTable && line.includes("|"));
      lines.push(line);
    }
  }
  return lines.join("\n");
}
