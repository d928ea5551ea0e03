import { type KeyboardEvent, useEffect, useState } from "react";
import { serverNow } from "@/api/clock";
import { useWindowEvent } from "@/lib/hooks";

/** The time, to the minute, for what turns overdue or from tomorrow into today. */
export function useNow(): number {
  const [now, setNow] = useState(serverNow);
  useEffect(() => {
    const timer = setTimeout(() => setNow(Math.max(serverNow(), now + 1)), 60_000 - (now % 60_000));
    return () => clearTimeout(timer);
  }, [now]);
  return now;
}

/** Single keys, which act while nothing on the page takes text. ShortcutsDialog lists them. */
export function usePageKeys(actions: Record<string, () => void>) {
  useWindowEvent("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("textarea, [role=dialog], [role=menu], select:focus, [type=search]:focus")) return;
    event.preventDefault();
    action();
  });
}

/** Lets ↑ and ↓ move between the rows of a list. */
export function stepThroughRows(event: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey) return;
  const rows = [...event.currentTarget.querySelectorAll("li")];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  rows[at + step]?.querySelector("a")?.focus();
  event.preventDefault();
}
