import { Activity, type LucideIcon, Plug, Search, Settings } from "lucide-react";
import { type ComponentType, lazy } from "react";

interface Page {
  /** Under /o/<organization id>/. The page also gets every path below it. */
  path: string;
  label: string;
  icon: LucideIcon;
  inSidebar?: boolean;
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
