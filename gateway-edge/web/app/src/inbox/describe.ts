import {
  AlarmClock,
  CalendarClock,
  CalendarPlus,
  CalendarX,
  CircleAlert,
  CircleCheck,
  ClockAlert,
  Info,
  ListTodo,
  type LucideIcon,
  OctagonPause,
} from "lucide-react";
import { NotificationKind as Kind, type Notification } from "@/gen/holdfast/v1/notification_pb";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import type { Tone } from "@/ui/Badge";
import { dayOf } from "@/work/days";
import { inSentence, sayWhen } from "@/work/words";

type Look = [page: string, icon: LucideIcon, tone: Tone, words: string];

/** How a notification reads and where it leads. `by` is the name of whoever caused it. */
export function describe(organizationId: string, { kind, subjectId, about }: Notification, by: string) {
  const ms = msOf(about);
  const at = (lead: string) => (about ? `${lead} ${inSentence(sayWhen(ms))}` : "");
  const when = about ? ` · ${sayWhen(ms)}` : "";
  const looks: Partial<Record<Kind, Look>> = {
    [Kind.SCHEDULE_STOPPED]: ["schedules", OctagonPause, "danger", `This schedule has stopped. It posted as ${by}.`],
    [Kind.EVENT_INVITATION]: ["calendar", CalendarPlus, "good", `${by} invited you${when}`],
    [Kind.EVENT_MOVED]: ["calendar", CalendarClock, "warn", `${by} moved it${at(" to")}`],
    [Kind.EVENT_CANCELLED]: ["calendar", CalendarX, "danger", `${by} called it off${when}`],
    [Kind.EVENT_REMINDER]: ["calendar", AlarmClock, "neutral", at("Starts")],
    [Kind.TASK_ASSIGNED]: ["tasks", ListTodo, "good", `${by} assigned it to you${at(" · Due")}`],
    [Kind.TASK_REMINDER]: ["tasks", AlarmClock, "neutral", at("Due")],
    [Kind.TASK_OVERDUE]: ["tasks", ClockAlert, "danger", at("Overdue since")],
    [Kind.TASK_DONE]: ["tasks", CircleCheck, "good", `${by} finished it`],
    [Kind.TASK_RUN_MISSED]: ["tasks", CircleAlert, "warn", `A run was missed${when}`],
  };
  const [page, icon, tone, words] = looks[kind] ?? ["inbox", Info, "neutral", ""];
  const occurrence = page === "calendar" && about ? `?day=${dayOf(ms)}&at=${ms}` : "";
  return { icon, tone, words, href: paths.page(organizationId, `${page}/${subjectId}${occurrence}`) };
}
