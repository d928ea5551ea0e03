import {
  Bot,
  Building2,
  FileText,
  Folder,
  Hash,
  History,
  KeyRound,
  type LucideIcon,
  Server,
  UserRound,
  Users,
  Webhook,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Workspace } from "@/data/workspace";

interface Section {
  /** Under /o/<organization id>/settings/. */
  path: string;
  label: string;
  icon: LucideIcon;
  /** It is about the person, not the open organization. */
  personal?: boolean;
  shownTo?: (workspace: Workspace) => boolean;
  component: ComponentType;
}

/** An entry here gives a section its route, its place among the settings and one in the quick switcher. */
const sections: Section[] = [
  { path: "profile", label: "Profile", icon: UserRound, personal: true, component: lazy(() => import("./Profile")) },
  { path: "tokens", label: "Tokens", icon: KeyRound, personal: true, component: lazy(() => import("./Tokens")) },
  {
    path: "organization",
    label: "Organization",
    icon: Building2,
    shownTo: ({ isAdmin }) => isAdmin,
    component: lazy(() => import("./Organization")),
  },
  { path: "members", label: "Members", icon: Users, component: lazy(() => import("./Members")) },
  { path: "channels", label: "Channels", icon: Hash, component: lazy(() => import("./Channels")) },
  { path: "projects", label: "Projects", icon: Folder, component: lazy(() => import("./Projects")) },
  { path: "templates", label: "Templates", icon: FileText, component: lazy(() => import("@/schedules/Templates")) },
  { path: "gateways", label: "Gateways", icon: Server, component: lazy(() => import("./Gateways")) },
  { path: "agents", label: "Agent sharing", icon: Bot, component: lazy(() => import("./Agents")) },
  {
    path: "webhook",
    label: "Alert webhook",
    icon: Webhook,
    shownTo: ({ isOwner }) => isOwner,
    component: lazy(() => import("@/health/WebhookSettings")),
  },
  { path: "retention", label: "Retention", icon: History, component: lazy(() => import("./Retention")) },
];

export const sectionsFor = (workspace: Workspace) => sections.filter(({ shownTo }) => shownTo?.(workspace) ?? true);
