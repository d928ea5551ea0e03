import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import { createElement, Fragment, memo, type ReactNode } from "react";

const lowlight = createLowlight(common);

function render(node: RootContent): ReactNode {
  if (node.type !== "element") return node.type === "text" && node.value;
  const className = [node.properties.className].flat().join(" ");
  return createElement("span", { className }, ...node.children.map(render));
}

export default memo(function Highlighted({ code, language }: { code: string; language: string }) {
  if (!lowlight.registered(language)) return code;
  return createElement(Fragment, null, ...lowlight.highlight(language, code).children.map(render));
});
