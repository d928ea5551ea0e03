/** The line that opened a text's last fenced code block, and whether that block is still open. */
export function lastFence(text: string) {
  let fence: { line: string; marks: string; open: boolean } | undefined;
  for (const [line, marks = "", rest = ""] of text.matchAll(/^ *(`{3,}(?!`)|~{3,})(.*)$/gm)) {
    if (marks.startsWith("`") && rest.includes("`")) continue;
    if (!fence?.open) fence = { line: line.trim(), marks, open: true };
    else if (marks.startsWith(fence.marks) && !rest.trim()) fence.open = false;
  }
  return fence;
}

/** Whether what is typed after `text` is code, taking it that an open block or span will be closed. */
export function endsInCode(text: string): boolean {
  if (lastFence(text)?.open) return true;
  let opening = "";
  for (const [marks] of text.slice(text.lastIndexOf("\n") + 1).matchAll(/(?<!\\)`+/g)) {
    if (!opening) opening = marks;
    else if (marks === opening) opening = "";
  }
  return opening !== "";
}
