import { Activity, CalendarDays, Clock, Inbox, ListTodo, type LucideIcon, Plug, Search, Settings } from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Workspace } from "@/data/workspace";

interface Page {
  /** Under /o/<organization id>/. The page also gets every path below it. */
  path: string;
  label: string;
  icon: LucideIcon;
  inSidebar?: boolean;
  /** For whom it is listed. Anyone can still open its address. */
  shownTo?: (workspace: Workspace) => boolean;
  component: ComponentType;
}

/** An entry here gives a page its route, its place in the quick switcher and, if it asks, one in the sidebar. */
export const pages: Page[] = [
  {
    path: "search",
    label: "Search",
    icon: Search,
    inSidebar: true,
    component: lazy(() => import("@/search/SearchPage")),
  },
  { path: "inbox", label: "Inbox", icon: Inbox, inSidebar: true, component: lazy(() => import("@/inbox/InboxPage")) },
  {
    path: "tasks",
    label: "Tasks",
    icon: ListTodo,
    inSidebar: true,
    component: lazy(() => import("@/tasks/TasksPage")),
  },
  {
    path: "calendar",
    label: "Calendar",
    icon: CalendarDays,
    inSidebar: true,
    component: lazy(() => import("@/calendar/CalendarPage")),
  },
  {
    path: "schedules",
    label: "Schedules",
    icon: Clock,
    inSidebar: true,
    shownTo: ({ isAdmin }) => isAdmin,
    component: lazy(() => import("@/schedules/SchedulesPage")),
  },
  {
    path: "health",
    label: "Health",
    icon: Activity,
    inSidebar: true,
    component: lazy(() => import("@/health/HealthPage")),
  },
  { path: "connect", label: "Connect an agent", icon: Plug, component: lazy(() => import("@/connect/ConnectPage")) },
  {
    path: "settings",
    label: "Settings",
    icon: Settings,
    inSidebar: true,
    component: lazy(() => import("@/settings/SettingsPage")),
  },
];

export const pagesFor = (workspace: Workspace) => pages.filter(({ shownTo }) => shownTo?.(workspace) ?? true);
