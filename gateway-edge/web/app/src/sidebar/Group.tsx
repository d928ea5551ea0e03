import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "@/data/workspace";
import { load, save } from "@/lib/storage";

interface Props {
  id: string;
  title: string;
  action: ReactNode;
  children: ReactNode;
}

/** A part of the sidebar. When it is folded, it still shows what is open or unread. */
export function Group({ id, title, action, children }: Props) {
  const key = `${useWorkspace().userId}/folded/${id}`;
  const [folded, setFolded] = useState(() => load<boolean>(key) ?? false);
  return (
    <div className="mt-3">
      <div className="flex items-center justify-between">
        <button
          type="button"
          aria-expanded={!folded}
          className="flex h-7 min-w-0 items-center gap-1 rounded-lg px-2.5 text-xs font-medium text-muted hover:text-ink"
          onClick={() => {
            save(key, !folded);
            setFolded(!folded);
          }}
        >
          <span className="truncate">{title}</span>
          <ChevronDown className={clsx("size-3 transition-transform", folded && "-rotate-90")} />
        </button>
        {action}
      </div>
      <div
        className={clsx("space-y-px", folded && "[&_.nav-item:not([aria-current],[data-conversation=unread])]:hidden")}
      >
        {children}
      </div>
    </div>
  );
}
