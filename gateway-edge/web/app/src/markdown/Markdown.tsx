import { createElement, Fragment, memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useWorkspace } from "@/data/workspace";
import { Button } from "@/ui/Button";
import { CodeBlock } from "./CodeBlock";
import { markMentions } from "./mentions";
import { type Node, parse } from "./parse";

// A reply can run to megabytes, which would stall everyone who scrolls past it.
const shownLengthStep = 100_000;

const containers = new Set(["p", "strong", "em", "s", "ul", "li", "thead", "tbody", "tr"]);

type Decorate = (text: string) => ReactNode;

const undecorated: Decorate = (text) => text;

/** Builds elements from a fixed set, so a message can only ever be text in them. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const workspace = useWorkspace();
  const [shownLength, setShownLength] = useState(shownLengthStep);
  return (
    <div className="prose">
      {renderAll(parse(text.slice(0, shownLength)), (words) => markMentions(words, workspace))}
      {text.length > shownLength && (
        <Button onClick={() => setShownLength(shownLength * 2)}>Show more of this reply</Button>
      )}
    </div>
  );
});

function renderAll(nodes: Node[], decorate: Decorate): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: a node has no identity but its place
  return nodes.map((node, index) => <Fragment key={index}>{render(node, decorate)}</Fragment>);
}

function render({ token, children }: Node, decorate: Decorate): ReactNode {
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  // As on the server, a name in a link or a quotation is no mention.
  const inner = renderAll(children, ["a", "img", "blockquote"].includes(token.tag) ? undecorated : decorate);
  switch (token.type) {
    case "text":
      return decorate(token.content);
    case "task_to_do":
    case "task_done": {
      const done = token.type === "task_done";
      return (
        <>
          <input
            type="checkbox"
            disabled
            checked={done}
            aria-label={done ? "Done" : "To do"}
            className="me-1.5 align-middle"
          />
          {decorate(token.content)}
        </>
      );
    }
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={token.info.trim().split(/\s/)[0] ?? ""} />;
    case "link_open":
      return <Anchor href={attribute("href")}>{inner}</Anchor>;
    case "image":
      // Loading it would tell another host who is reading.
      return <Anchor href={attribute("src")}>{token.content || attribute("src")}</Anchor>;
    case "heading_open":
      return token.tag <= "h2" ? <h3>{inner}</h3> : <h4>{inner}</h4>;
    case "blockquote_open":
      return <blockquote>{inner}</blockquote>;
    case "ordered_list_open":
      return <ol start={Number(attribute("start") || 1)}>{inner}</ol>;
    case "table_open":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table has to scroll by keyboard
        <div tabIndex={0} className="w-fit max-w-full overflow-x-auto rounded-lg border">
          <table>{inner}</table>
        </div>
      );
    case "th_open":
    case "td_open": {
      const style = { textAlign: attribute("style").split(":")[1] };
      return createElement(token.tag, { style, scope: token.tag === "th" ? "col" : undefined }, inner);
    }
    default:
      return containers.has(token.tag) && !token.hidden ? createElement(token.tag, null, inner) : inner;
  }
}

function Anchor({ href, children }: { href: string; children: ReactNode }) {
  if (href.startsWith(`${location.origin}/o/`))
    return <Link href={href.slice(location.origin.length)}>{children}</Link>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
