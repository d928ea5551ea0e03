import { Bell, ChevronDown, Command, FolderPlus, Keyboard, LogOut, Plus, UserPlus, UserRound } from "lucide-react";
import { Link, useLocation } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useOutbox } from "@/data/outbox";
import { leave } from "@/data/session";
import { useInboxCount } from "@/data/work";
import { useWorkspace } from "@/data/workspace";
import { count } from "@/lib/format";
import { commandKey } from "@/lib/keys";
import { paths } from "@/lib/paths";
import { askToNotify, useNotificationPermission } from "@/live/notifications";
import { dialogs } from "@/shell/dialogs";
import { pagesFor } from "@/shell/pages";
import { openSwitcher } from "@/shell/Switcher";
import { Avatar } from "@/ui/Avatar";
import { Kbd } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { confirmThen } from "@/ui/Form";
import { Menu } from "@/ui/Menu";
import { attempt } from "@/ui/toast";
import { Conversations } from "./Conversations";

export function Sidebar() {
  const workspace = useWorkspace();
  const { organizationId } = workspace;
  const unread = useInboxCount();
  const [location] = useLocation();
  const undecided = useNotificationPermission() === "default";
  return (
    <nav aria-label="Sidebar" className="flex min-w-0 flex-1 flex-col">
      <div className="space-y-px px-2 pt-4 pb-px">
        <OrganizationMenu />
        <button type="button" className="nav-item mt-2" onClick={() => openSwitcher()}>
          <Command className="mx-0.5 text-muted" />
          <span className="flex-1">Jump to…</span>
          <span className="flex pointer-coarse:hidden">
            <Kbd>{commandKey} K</Kbd>
          </span>
        </button>
      </div>
      <div className="relative flex-1 overflow-y-auto px-2 pb-3">
        <div className="space-y-px pb-1">
          {pagesFor(workspace)
            .filter(({ inSidebar }) => inSidebar)
            .map(({ path, label, icon: Icon }) => (
              <Link
                key={path}
                href={paths.page(organizationId, path)}
                aria-current={location.startsWith(paths.page(organizationId, path)) ? "page" : undefined}
                className="nav-item"
              >
                <Icon className="mx-0.5 text-muted" />
                <span className="flex-1">{label}</span>
                {path === "inbox" && unread > 0 && (
                  <span className="count">
                    {unread}
                    <span className="sr-only"> unread</span>
                  </span>
                )}
              </Link>
            ))}
        </div>
        <Conversations />
      </div>
      <div className="flex items-center gap-1 px-2 pt-2 pb-[max(0.75rem,env(safe-area-inset-bottom))] max-md:border-t">
        <PersonMenu />
        {undecided && <IconButton icon={Bell} label="Turn on notifications" onClick={() => attempt(askToNotify())} />}
      </div>
    </nav>
  );
}

function OrganizationMenu() {
  const { self, organization, isAdmin } = useWorkspace();
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="nav-item h-8 text-message font-semibold text-ink">
          <Avatar name={organization.name} square size="small" />
          <span className="truncate">{organization.name}</span>
          <ChevronDown className="size-3.5 text-muted" />
        </button>
      }
      groups={[
        [
          isAdmin && { label: "Invite someone", icon: UserPlus, run: () => dialogs.invite({}) },
          { label: "New project", icon: FolderPlus, run: () => dialogs.project({}) },
        ],
        self.memberships.map(({ organizationId, organizationName }) => ({
          key: organizationId,
          label: organizationName,
          checked: organizationId === organization.id,
          run: () => navigate(paths.organization(organizationId)),
        })),
        [{ label: "New organization", icon: Plus, run: () => dialogs.organization({}) }],
      ]}
    />
  );
}

function PersonMenu() {
  const { self, organizationId } = useWorkspace();

  function signOut() {
    const { length } = useOutbox.getState().unsent;
    if (length === 0) return attempt(leave(self.userId));
    confirmThen({
      title: "Sign out?",
      description: `${count(length, "unsent message")} will be discarded.`,
      submit: "Sign out",
      onSubmit: () => leave(self.userId),
    });
  }

  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="nav-item h-8 min-w-0 font-medium">
          <Avatar name={self.name} size="small" />
          <span className="truncate">{self.name}</span>
        </button>
      }
      groups={[
        [
          { label: "Profile", icon: UserRound, run: () => navigate(paths.settings(organizationId, "profile")) },
          { label: "Keyboard shortcuts", icon: Keyboard, run: () => dialogs.shortcuts({}) },
        ],
        [{ label: "Sign out", icon: LogOut, run: signOut }],
      ]}
    />
  );
}
