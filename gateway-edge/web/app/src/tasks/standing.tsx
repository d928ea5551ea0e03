import { type Task, TaskPriority, TaskRunState, TaskStatus } from "@/gen/holdfast/v1/task_pb";
import { msOf } from "@/lib/format";
import { Badge, type Tone } from "@/ui/Badge";
import { isDay } from "@/work/days";
import { sayDay, sayWhen } from "@/work/words";
import { openStatuses } from "./queries";

export const statusNames: Record<number, string> = {
  [TaskStatus.OPEN]: "Open",
  [TaskStatus.IN_PROGRESS]: "In progress",
  [TaskStatus.DONE]: "Done",
  [TaskStatus.CANCELLED]: "Cancelled",
};

export const priorityNames: Record<number, string> = {
  [TaskPriority.LOW]: "Low",
  [TaskPriority.NORMAL]: "Normal",
  [TaskPriority.HIGH]: "High",
};

const runStates: Record<TaskRunState, [Tone, string]> = {
  [TaskRunState.UNSPECIFIED]: ["neutral", "Unknown"],
  [TaskRunState.WAITING]: ["warn", "Waiting"],
  [TaskRunState.STARTING]: ["good", "Starting"],
  [TaskRunState.RUNNING]: ["good", "Running"],
  [TaskRunState.DONE]: ["neutral", "Ran"],
  [TaskRunState.MISSED]: ["warn", "Missed"],
  [TaskRunState.FAILED]: ["danger", "Failed"],
};

export function RunBadge({ state }: { state: TaskRunState }) {
  const [tone, label] = runStates[state];
  return (
    <Badge tone={tone}>
      {state === TaskRunState.RUNNING && <span className="size-1.5 animate-think rounded-full bg-current" />}
      {label}
    </Badge>
  );
}

export const isOpen = ({ details }: Task) => openStatuses.includes(details?.status ?? TaskStatus.OPEN);

const underWay = [TaskRunState.WAITING, TaskRunState.STARTING, TaskRunState.RUNNING];

/** It is worked out here, since no push marks the minute. An agent that is on its run is not late. */
export function isOverdue(task: Task, now: number): boolean {
  if (!isOpen(task) || !task.dueAt || task.details?.repeat) return false;
  return msOf(task.dueAt) < now && !(task.lastRun && underWay.includes(task.lastRun.state));
}

export function sayDue({ dueAt, details }: Task): string {
  if (!dueAt || !details) return "";
  return isDay(details.due) && !details.runAtDue ? sayDay(details.due) : sayWhen(msOf(dueAt));
}
