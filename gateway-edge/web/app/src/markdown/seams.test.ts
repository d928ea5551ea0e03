import { expect, test } from "vitest";
import { endsInCode } from "./fences";
import { joinTexts } from "./seams";

test.each([
  ["paragraphs", ["a | b", "c | d"], "a | b\n\nc | d"],
  ["a table", ["a|b\n-|-\n1|2", "3|4", "5|6", "end"], "a|b\n-|-\n1|2\n3|4\n5|6\n\nend"],
  ["a table after its head", ["|a|", "|-|\n|1|"], "|a|\n|-|\n|1|"],
  ["two tables", ["|a|\n|-|", "|b|\n|-|"], "|a|\n|-|\n\n|b|\n|-|"],
  ["a code block", ["```go\na\n```", "```go\nb\n```", "```go\nc\n```"], "```go\na\nb\nc\n```"],
  ["two languages", ["```go\na\n```", "```sh\nb\n```"], "```go\na\n```\n\n```sh\nb\n```"],
])("parts that are cut in %s", (_, parts, whole) => expect(joinTexts(parts)).toBe(whole));

test.each([
  ["```\ngit log ", true],
  ["````\n```\n", true],
  ["```\na\n```\n", false],
  ["run `git ", true],
  ["run ``a ` b`` ", false],
  ["```a```\n", false],
])("after %j comes code: %s", (text, code) => expect(endsInCode(text)).toBe(code));
