import type { RootContent } from "hast";
import { createLowlight } from "lowlight";
import { createElement, Fragment, memo, type ReactNode, use } from "react";
import { grammarOf } from "./grammars";

const lowlight = createLowlight();
const loads = new Map<string, Promise<void>>();

function render(node: RootContent): ReactNode {
  if (node.type !== "element") return node.type === "text" && node.value;
  const className = [node.properties.className].flat().join(" ");
  return createElement("span", { className }, ...node.children.map(render));
}

export default memo(function Highlighted({ code, language }: { code: string; language: string }) {
  const load =
    loads.get(language) ?? grammarOf(language)?.().then((grammar) => lowlight.register(language, grammar.default));
  if (!load) return code;
  loads.set(language, load);
  use(load);
  return createElement(Fragment, null, ...lowlight.highlight(language, code).children.map(render));
});
