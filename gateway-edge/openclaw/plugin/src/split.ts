// Cuts a long reply into parts, at the same places as the Go connector.

/** An amount of text: in code points, and in bytes once it is escaped for JSON. */
export type Size = { characters: number; bytes: number };

/** The line that opens a code block. Any indentation counts, as it does within a list. */
type Fence = { line: string; indent: string; marker: string };

/** A part, how much text it used, and the line that reopens a code block that it cut. */
type Cut = { part: string; used: number; reopen?: string };

// A longer line is not taken for a fence, since every part of its block would have to repeat it.
const FENCE_LINE_MAX = 512;

const graphemes = new Intl.Segmenter();

/**
 * Cuts text into parts within the limit, none of them blank. A code block stays in one part if it fits in
 * one; otherwise each piece gets its own fences. Only whitespace at a cut is dropped.
 */
export function split(text: string, limit: Size): string[] {
  const parts: string[] = [];
  let reopen = "";
  for (let at = 0; at < text.length; ) {
    // Looking no further than a part can reach keeps the whole job linear.
    const cut = firstPart(reopen + text.slice(at, at + 2 * limit.characters + FENCE_LINE_MAX), limit);
    if (cut.part.trim() !== "") parts.push(cut.part);
    at += cut.used - reopen.length;
    reopen = cut.reopen ?? "";
  }
  return parts;
}

function escapedBytes(character: string): number {
  if (character > "\x7f") return Buffer.byteLength(character);
  if ('"\\\n\r\t\b\f'.includes(character)) return 2;
  return character < " " ? 6 : 1;
}

/** Gives the length of the longest start of text that is within the limit. */
function fit(text: string, { characters, bytes }: Size): number {
  let length = 0;
  for (const character of text) {
    bytes -= escapedBytes(character);
    if (--characters < 0 || bytes < 0) break;
    length += character.length;
  }
  return length;
}

function withoutLineEnds(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}

function firstPart(text: string, limit: Size): Cut {
  const end = fit(text, limit);
  if (end === text.length) return { part: text, used: end };
  let block: Fence | undefined;
  let [blockStart, lineStart, paragraphStart] = [0, 0, 0];
  for (const [line] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    if (lineStart + withoutLineEnds(line).length > end) break;
    const inBlock = block !== undefined;
    if (!block) [block, blockStart] = [openingFence(line), lineStart];
    else if (closes(block, line)) block = undefined;
    lineStart += line.length;
    if (!block && (inBlock || line.trim() === "")) paragraphStart = lineStart;
  }
  if (block && blockStart === 0) return firstPiece(block, text, limit);
  const used = block ? blockStart : [paragraphStart, lineStart].find((start) => start > end / 2);
  if (used === undefined) return cutLine(text, lineStart, end, true);
  return { part: withoutLineEnds(text.slice(0, used)), used };
}

/**
 * Cuts the line that begins at start, no later than end. In prose it prefers the end of a sentence or word,
 * and drops the space there. Only a grapheme larger than a part is cut through.
 */
function cutLine(text: string, start: number, end: number, prose: boolean): Cut {
  const segments = graphemes.segment(text.slice(start, end + 4));
  const isBoundary = (at: number) => segments.containing(at - start)?.index === at - start;
  // What follows a cut must not look like a fence at the start of its part.
  const isSafe = (at: number) => !/^[ \t]*(```|~~~)/.test(text.slice(at, at + 16)) && isBoundary(at);
  const last = (after: number, suits: (at: number) => boolean) => {
    for (let at = end; at > after; at--) if (suits(at)) return at;
    return undefined;
  };
  if (prose) {
    const half = Math.max(start, end / 2);
    const isSpace = (at: number) => text[at] === " " && isSafe(at) && isBoundary(at + 1);
    const space = last(half, (at) => ".!?".includes(text.charAt(at - 1)) && isSpace(at)) ?? last(half, isSpace);
    if (space) return { part: text.slice(0, space), used: space + 1 };
  }
  const used = last(start, isSafe) ?? last(start, isBoundary) ?? (prose && start > 0 ? start : end);
  return { part: text.slice(0, used), used };
}

function openingFence(line: string): Fence | undefined {
  const [, indent = "", marker, info = ""] =
    (line.length <= FENCE_LINE_MAX && /^([ \t]*)(`{3,}|~{3,})(.*)/s.exec(line)) || [];
  const isInlineCode = marker?.startsWith("`") && info.includes("`");
  return marker && !isInlineCode ? { line, indent, marker } : undefined;
}

function closes(fence: Fence, line: string): boolean {
  const [, indent = "", marker = ""] = /^([ \t]*)(`+|~+)\s*$/.exec(line) ?? [];
  // Four columns further in, it is part of the code.
  return indent.length < fence.indent.length + 4 && marker.startsWith(fence.marker);
}

/** Cuts a block that starts the text and is too long for one part. */
function firstPiece(fence: Fence, text: string, limit: Size): Cut {
  const closing = fence.indent + fence.marker;
  const bytes = [...`\n${closing}`].reduce((left, character) => left - escapedBytes(character), limit.bytes);
  const end = fit(text, { characters: limit.characters - closing.length - 1, bytes });
  const lines = text.lastIndexOf("\n", end - 1) + 1;
  if (lines > fence.line.length) return { part: text.slice(0, lines) + closing, used: lines, reopen: fence.line };
  const { part, used } = cutLine(text, fence.line.length, end, false);
  return { part: `${part}\n${closing}`, used, reopen: fence.line };
}
