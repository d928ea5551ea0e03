import MarkdownIt, { type Token } from "markdown-it";

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: 20 });
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url.trim());

// Other bare names stay text, since main.py and README.md would be hosts too.
const wwwLengthMax = 2000;
parser.linkify.add("www.", {
  validate(text, at, linkify) {
    const length = linkify.testSchemaAt(`http://${text.slice(at, at + wwwLengthMax)}`, "http:", "http:".length);
    return Math.max(0, length - "//".length);
  },
  normalize(match) {
    match.url = `https://${match.url}`;
  },
});

parser.core.ruler.push("tasks", ({ tokens }) => {
  for (const [index, { content, children }] of tokens.entries()) {
    const [first] = children ?? [];
    const box = /^\[[ xX]\] /.exec(content)?.[0];
    if (!box || tokens[index - 2]?.type !== "list_item_open" || !first?.content.startsWith(box)) continue;
    first.content = first.content.slice(box.length);
    first.type = box === "[ ] " ? "task_to_do" : "task_done";
  }
});

export interface Node {
  token: Token;
  children: Node[];
}

/** Gives Markdown as a tree. No HTML is ever made of it: see Markdown.tsx. */
export function parse(text: string): Node[] {
  return nest(parser.parse(text, {}));
}

function nest(tokens: Token[]): Node[] {
  const top: Node[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const node = { token, children: nest(token.children ?? []) };
    open.at(-1)?.push(node);
    // The parser does not limit how deep emphasis goes, and the call stack does.
    if (token.nesting > 0) open.push(open.length < depthMax ? node.children : (open.at(-1) ?? top));
  }
  return top;
}

const depthMax = 40;

function words({ token, children }: Node): string {
  const own = children.length > 0 ? children.map(words).join("") : token.content;
  return token.block || token.tag === "br" ? `${own} ` : own;
}

/** A message on one line, without its markup. */
export function plainText(text: string): string {
  return parse(text).map(words).join("").replace(/\s+/g, " ").trim();
}
