import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { matching } from "@/lib/text";
import { Kbd } from "@/ui/Badge";
import { closeDialog, Modal, openDialog } from "@/ui/Dialog";
import { commands, type Destination, partners, places } from "./destinations";

const shownMax = 40;

/** With `partnersOnly`, it starts a direct message. */
export function openSwitcher(partnersOnly = false) {
  openDialog(<Switcher partnersOnly={partnersOnly} />);
}

function Switcher({ partnersOnly }: { partnersOnly: boolean }) {
  const workspace = useWorkspace();
  const conversations = useConversations();
  const [typed, setTyped] = useState("");
  const all = partnersOnly
    ? partners(workspace, [])
    : [...places(workspace, conversations), ...partners(workspace, conversations), ...commands(workspace)];
  const shown = matching(all, typed.trim().replace(/^[#@]/, ""), ({ label }) => label).slice(0, shownMax);
  const search: Destination = {
    id: "search for",
    label: `Search messages for “${typed.trim()}”`,
    picture: <Search className="mx-0.5 text-muted" />,
    go: () => navigate(paths.page(workspace.organizationId, `search?${new URLSearchParams({ q: typed.trim() })}`)),
  };
  if (typed.trim() && !partnersOnly) shown.push(search);
  const label = partnersOnly ? "Message a person or agent" : "Jump to a conversation or command";

  return (
    <Modal label="Quick switcher" className="w-full max-w-xl overflow-hidden">
      <Command label={label} shouldFilter={false} vimBindings={false} loop className="flex min-h-0 flex-col">
        <div className="flex items-center gap-3 border-b px-4">
          <Search className="text-muted" />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            placeholder={`${label}…`}
            className="h-12 min-w-0 flex-1 truncate text-base outline-none"
          />
          <span className="flex pointer-coarse:hidden">
            <Kbd>Esc</Kbd>
          </span>
        </div>
        <Command.List className="max-h-96 scroll-py-1.5 overflow-y-auto p-1.5">
          {shown.map(({ id, label, detail, picture, go }) => (
            <Command.Item
              key={id}
              value={id}
              className="option h-9"
              onSelect={() => {
                closeDialog();
                go();
              }}
            >
              {picture}
              <bdi className="truncate">{label}</bdi>
              <span className="flex-1 truncate text-right text-xs text-muted">{detail}</span>
            </Command.Item>
          ))}
        </Command.List>
        {shown.length === 0 && <p className="px-4 pt-4 pb-7 text-center text-muted">Nobody here has that name.</p>}
      </Command>
    </Modal>
  );
}
