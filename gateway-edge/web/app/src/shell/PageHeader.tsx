import { PanelLeft } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useConversations } from "@/data/conversations";
import { useInboxCount } from "@/data/work";
import { useWorkspace } from "@/data/workspace";
import { badgeOf } from "@/sidebar/unread";
import { IconButton } from "@/ui/Button";
import { setDrawerOpen } from "./Drawer";

interface Props {
  title: string;
  icon?: ReactNode;
  detail?: string;
  /** Buttons for its right end. */
  children?: ReactNode;
}

/** The bar that every page starts with. It also names the browser's tab. */
export function PageHeader({ title, icon, detail, children }: Props) {
  const { organization } = useWorkspace();
  const waiting = useConversations().reduce((sum, conversation) => sum + badgeOf(conversation), useInboxCount());
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${title} · ${organization.name}`;
    navigator.setAppBadge?.(waiting).catch(() => {});
  }, [title, organization.name, waiting]);
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b px-2.5 md:pl-5">
      <span className="relative flex md:hidden">
        <IconButton icon={PanelLeft} label="Open the sidebar" onClick={() => setDrawerOpen(true)} />
        {waiting > 0 && <span className="pointer-events-none absolute top-1 right-1 size-2 rounded-full bg-link" />}
      </span>
      {icon}
      <div className="flex min-w-0 flex-1 items-baseline gap-3">
        <h1 className="truncate text-message font-semibold">{title}</h1>
        <p title={detail} className="min-w-0 flex-1 truncate text-muted max-sm:hidden">
          {detail}
        </p>
      </div>
      <div className="flex gap-0.5">{children}</div>
    </header>
  );
}
