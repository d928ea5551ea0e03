import type { LanguageFn } from "lowlight";

// By the names that a code fence may give. Each is loaded when it is first needed.
const grammars: Record<string, () => Promise<{ default: LanguageFn }>> = {
  "bash sh shell zsh console": () => import("highlight.js/lib/languages/bash"),
  "c h": () => import("highlight.js/lib/languages/c"),
  "cpp c++ cc hpp": () => import("highlight.js/lib/languages/cpp"),
  "csharp cs c#": () => import("highlight.js/lib/languages/csharp"),
  css: () => import("highlight.js/lib/languages/css"),
  "diff patch": () => import("highlight.js/lib/languages/diff"),
  "dockerfile docker": () => import("highlight.js/lib/languages/dockerfile"),
  "go golang": () => import("highlight.js/lib/languages/go"),
  "ini toml": () => import("highlight.js/lib/languages/ini"),
  java: () => import("highlight.js/lib/languages/java"),
  "javascript js jsx mjs": () => import("highlight.js/lib/languages/javascript"),
  "json jsonc": () => import("highlight.js/lib/languages/json"),
  "kotlin kt": () => import("highlight.js/lib/languages/kotlin"),
  "makefile make": () => import("highlight.js/lib/languages/makefile"),
  "markdown md": () => import("highlight.js/lib/languages/markdown"),
  php: () => import("highlight.js/lib/languages/php"),
  "protobuf proto": () => import("highlight.js/lib/languages/protobuf"),
  "python py": () => import("highlight.js/lib/languages/python"),
  "ruby rb": () => import("highlight.js/lib/languages/ruby"),
  "rust rs": () => import("highlight.js/lib/languages/rust"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  "typescript ts tsx": () => import("highlight.js/lib/languages/typescript"),
  "xml html svg": () => import("highlight.js/lib/languages/xml"),
  "yaml yml": () => import("highlight.js/lib/languages/yaml"),
};

export function grammarOf(language: string) {
  return Object.entries(grammars).find(([names]) => names.split(" ").includes(language))?.[1];
}
