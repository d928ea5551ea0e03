import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { partFrames } from "../src/message.ts";
import { split } from "../src/split.ts";

const seed = 1;

test("the frames of any text fit, with or without the mark of progress", () => {
  const piece = fc.constantFrom(
    "\0",
    '"',
    "\ud800",
    "語",
    "😀",
    "\n",
    "\r",
    " ",
    "a. ",
    "`",
    "\n```\n",
    "\n  ~~~~ text\n",
  );
  const run = fc.tuple(piece, fc.constantFrom(1, 500, 9_999, 20_001)).map(([text, times]) => text.repeat(times));
  const property = fc.property(fc.array(run, { maxLength: 4 }), (runs) => {
    const message = { id: "q".repeat(200), conversation: "dm_1", eventId: "e1", text: `x${runs.join("")}` };
    const frames = partFrames({ ...message, progress: true });
    for (const frame of frames) {
      assert.ok(Buffer.byteLength(JSON.stringify(frame)) <= 60_000 && [...frame.body].length <= 20_000);
      assert.ok(frame.outbound_id.length <= 128 && frame.body.isWellFormed() && frame.body.trim() !== "");
    }
    assert.deepEqual(
      partFrames(message),
      frames.map(({ progress, ...frame }) => frame),
    );
  });
  fc.assert(property, { seed, numRuns: 25 });
});

/** Gives the visible graphemes, each marked with whether it is in a code block. */
function graphemes(text) {
  let inCode = false;
  const found = text.split("\n").flatMap((line) => {
    if (!line.startsWith("```"))
      return [...new Intl.Segmenter().segment(line)].map(({ segment }) => `${inCode}${segment}`);
    inCode = !inCode;
    return [];
  });
  assert.ok(!inCode, "a block is left open");
  return found.filter((marked) => !/^(true|false) $/.test(marked));
}

test("splitting keeps every grapheme, and keeps code in fences", () => {
  const word = fc.constantFrom("a", "word", " ", ". ", "語", "e\u0301", "x \u0301", "👩‍👩‍👧", "🇩🇪", "x````x");
  const line = fc.array(word, { maxLength: 40, size: "max" }).map((words) => `${words.join("")}\n`);
  const section = fc.tuple(fc.array(line, { minLength: 1, maxLength: 4 }), fc.boolean());
  const limit = fc.record({ characters: fc.integer({ min: 60, max: 200 }), bytes: fc.integer({ min: 150, max: 500 }) });
  const property = fc.property(fc.array(section, { maxLength: 5 }), limit, (sections, size) => {
    const text = sections
      .map(([lines, code]) => (code ? `\`\`\`go\n${lines.join("")}\`\`\`\n` : lines.join("")))
      .join("");
    assert.deepEqual(split(text, size).flatMap(graphemes), graphemes(text));
  });
  fc.assert(property, { seed });
});
