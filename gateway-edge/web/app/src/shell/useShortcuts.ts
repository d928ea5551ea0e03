import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import { useWindowEvent } from "@/lib/hooks";
import { paths } from "@/lib/paths";
import { dialogs } from "./dialogs";
import { openSwitcher } from "./Switcher";

/** The keys that work anywhere. ShortcutsDialog lists them. */
export function useShortcuts() {
  const { organizationId } = useWorkspace();
  useWindowEvent("keydown", (event) => {
    if (event.isComposing) return;
    const command = (event.ctrlKey || event.metaKey) && !event.altKey;
    const key = event.key?.toLowerCase(); // Autofill sends events without one.
    if (command && key === "k") openSwitcher();
    else if (command && key === "/") dialogs.shortcuts({});
    else if (command && event.shiftKey && key === "f") navigate(paths.page(organizationId, "search"));
    else if (event.altKey && (key === "arrowup" || key === "arrowdown"))
      stepThroughSidebar(key === "arrowup", event.shiftKey);
    else return typeIntoComposer(event);
    event.preventDefault();
  });
}

function stepThroughSidebar(upward: boolean, unreadOnly: boolean) {
  const links = [...document.querySelectorAll<HTMLElement>("[data-conversation]")];
  if (upward) links.reverse();
  const at = links.findIndex((link) => link.ariaCurrent === "page");
  [...links.slice(at + 1), ...links.slice(0, Math.max(at, 0))]
    .find((link) => !unreadOnly || link.dataset.conversation === "unread")
    ?.click();
}

/** A letter that nothing else wants starts a message. */
function typeIntoComposer({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent) {
  if (!/^\S$/u.test(key) || ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
  if (target.closest("input, textarea, select, [role=dialog], [role=menu]")) return;
  (target.closest("section[aria-label=Thread]") ?? document).querySelector("textarea")?.focus();
}
