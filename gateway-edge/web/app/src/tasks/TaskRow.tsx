import clsx from "clsx";
import { Circle, CircleCheck, CircleDotDashed, CircleSlash, Flag, Repeat } from "lucide-react";
import { isChannel } from "@/data/conversations";
import { useName, useWorkspace } from "@/data/workspace";
import { type Task, TaskPriority, TaskStatus } from "@/gen/holdfast/v1/task_pb";
import { Badge } from "@/ui/Badge";
import { attempt } from "@/ui/toast";
import { Row } from "@/work/layout";
import { Face, placeName, useConversation } from "@/work/places";
import { sayRepeat } from "@/work/repeat";
import { setStatus } from "./queries";
import { isOpen, RunBadge, sayDue } from "./standing";

const icons = {
  [TaskStatus.UNSPECIFIED]: Circle,
  [TaskStatus.OPEN]: Circle,
  [TaskStatus.IN_PROGRESS]: CircleDotDashed,
  [TaskStatus.DONE]: CircleCheck,
  [TaskStatus.CANCELLED]: CircleSlash,
};

export function TaskRow({ task, overdue, href, open }: { task: Task; overdue: boolean; href: string; open: boolean }) {
  const workspace = useWorkspace();
  const conversation = useConversation(task.conversationId);
  const assignee = useName(task.details?.assigneeId ?? "");
  if (!task.details) return null;
  const { title, status, priority, category, assigneeId, repeat } = task.details;
  const unfinished = isOpen(task);
  const Icon = icons[status];
  const rest = [
    repeat && sayRepeat(repeat),
    assignee,
    conversation && isChannel(conversation) && placeName(conversation, workspace),
    category,
  ].filter(Boolean);

  function toggle() {
    const change = setStatus(workspace.organizationId, task.id, unfinished ? TaskStatus.DONE : TaskStatus.OPEN);
    attempt(change, unfinished ? "Done. It is now under Closed." : "It is open again.");
  }

  return (
    <Row
      href={href}
      open={open}
      picture={
        <button
          type="button"
          aria-label={unfinished ? `Mark ${title} as done` : `Reopen ${title}`}
          title={task.mayChange ? (unfinished ? "Mark as done" : "Reopen") : undefined}
          disabled={!task.mayChange}
          onClick={toggle}
          className={clsx(
            "relative z-10 -m-2 rounded-full p-2 enabled:hover:text-link disabled:opacity-40",
            status === TaskStatus.DONE || status === TaskStatus.IN_PROGRESS ? "text-link" : "text-muted",
          )}
        >
          <Icon className="size-4.5" />
        </button>
      }
      title={<bdi className={clsx(!unfinished && "text-muted line-through")}>{title}</bdi>}
      detail={
        <>
          {repeat && <Repeat className="mr-1 inline size-3 align-[-1px]" />}
          {task.dueAt && <span className={clsx(overdue && "font-medium text-danger")}>{sayDue(task)}</span>}
          {task.dueAt && " · "}
          {rest.join(" · ")}
        </>
      }
    >
      {priority === TaskPriority.HIGH && (
        <Flag role="img" aria-label="High priority" className="size-3.5 text-danger" />
      )}
      {unfinished && task.lastRun ? (
        <RunBadge state={task.lastRun.state} />
      ) : (
        status === TaskStatus.IN_PROGRESS && <Badge tone="good">In progress</Badge>
      )}
      <Face id={assigneeId} />
    </Row>
  );
}
