import { type ComponentType, createElement, lazy } from "react";
import { openDialog } from "@/ui/Dialog";

function opener<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const dialog = lazy(load) as ComponentType<Props>;
  return (props: Props) => openDialog(createElement(dialog, props));
}

/** The dialogs that open from several places. Each is loaded when it is first needed. */
export const dialogs = {
  channel: opener(() => import("@/dialogs/ChannelDialog")),
  channelMembers: opener(() => import("@/dialogs/ChannelMembersDialog")),
  event: opener(() => import("@/calendar/EventDialog")),
  invite: opener<object>(() => import("@/dialogs/InviteDialog")),
  organization: opener<object>(() => import("@/dialogs/OrganizationDialog")),
  project: opener<object>(() => import("@/dialogs/ProjectDialog")),
  schedule: opener(() => import("@/schedules/ScheduleDialog")),
  session: opener(() => import("@/dialogs/SessionDialog")),
  share: opener(() => import("@/dialogs/ShareDialog")),
  shortcuts: opener<object>(() => import("@/dialogs/ShortcutsDialog")),
  task: opener(() => import("@/tasks/TaskDialog")),
  template: opener(() => import("@/schedules/TemplatePicker")),
};
