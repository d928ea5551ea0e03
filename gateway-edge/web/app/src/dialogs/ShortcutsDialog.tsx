import { commandKey } from "@/lib/keys";
import { Kbd } from "@/ui/Badge";
import { Dialog } from "@/ui/Dialog";

const shortcuts = {
  "Jump to a conversation or command": `${commandKey} K`,
  "Search messages": `${commandKey} Shift F`,
  "Previous or next conversation": "Alt ↑↓",
  "Previous or next unread one": "Alt Shift ↑↓",
  "Start a new line": "Shift Enter",
  "Send later, as an Owner or Admin": "Alt Enter",
  "Edit your last message": "↑",
  "Move between messages, in the list": "↑↓",
  "Reach a message’s actions": "Tab",
  "New task, event or schedule, on its page": "N",
  "Month, week or today, in the calendar": "M W T",
  "Next or previous month or week": "J K",
  "Close a thread, panel or dialog": "Esc",
  "Show this list": `${commandKey} /`,
};

export default function ShortcutsDialog() {
  return (
    <Dialog title="Keyboard shortcuts">
      <dl className="space-y-2.5">
        {Object.entries(shortcuts).map(([does, keys]) => (
          <div key={does} className="flex items-center justify-between gap-4">
            <dt>{does}</dt>
            <dd className="flex gap-1">
              {keys.split(" ").map((key) => (
                <Kbd key={key}>{key}</Kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
