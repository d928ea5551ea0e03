import { escapeRegExp } from "@/lib/text";

const leadLength = 60;
const length = 280;

/** Cuts out the part of `text` around the first hit. The pieces at odd places are the hits. */
export function excerpt(text: string, query: string): string[] {
  const terms = [...query.matchAll(/["“]([^"”]+)["”]|[^\s"“”]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean);
  const hit = new RegExp(`(${terms.map(escapeRegExp).join("|") || "(?!)"})`, "i");
  const at = text.search(hit);
  const start = at > 2 * leadLength ? at - leadLength : 0;
  const cut = text.slice(start, start + length).toWellFormed();
  return `${start > 0 ? "…" : ""}${cut}${start + length < text.length ? "…" : ""}`.split(hit);
}
