import { type Schedule, ScheduleStatus } from "@/gen/holdfast/v1/schedule_pb";
import { Badge, type Tone } from "@/ui/Badge";
import { sayInterval, sayRepeat } from "@/work/repeat";

const statuses: Record<ScheduleStatus, [Tone, string]> = {
  [ScheduleStatus.UNSPECIFIED]: ["neutral", "Unknown"],
  [ScheduleStatus.ACTIVE]: ["good", "Active"],
  [ScheduleStatus.PAUSED]: ["warn", "Paused"],
  [ScheduleStatus.COMPLETED]: ["neutral", "Completed"],
  [ScheduleStatus.STOPPED]: ["danger", "Stopped"],
};

export function StatusBadge({ status }: { status: ScheduleStatus }) {
  const [tone, label] = statuses[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function sayRhythm({ repeat, intervalMinutes }: Schedule): string {
  return repeat ? sayRepeat(repeat) : intervalMinutes ? sayInterval(intervalMinutes) : "Once";
}
