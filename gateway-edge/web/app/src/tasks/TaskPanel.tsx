import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Check, Copy, Pencil, Play, RotateCcw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { isChannel } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { type Task, type TaskDetails, type TaskRun, TaskRunState, TaskStatus } from "@/gen/holdfast/v1/task_pb";
import { useMarkSeen } from "@/inbox/useMarkSeen";
import { count, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Markdown } from "@/markdown/Markdown";
import { dialogs } from "@/shell/dialogs";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { copy } from "@/ui/Copy";
import { confirmThen } from "@/ui/Form";
import { Menu } from "@/ui/Menu";
import { Segments } from "@/ui/Segments";
import { attempt } from "@/ui/toast";
import { changing } from "@/work/changes";
import { useNow } from "@/work/hooks";
import { Facts, Panel, PanelBody, Part, RunLine } from "@/work/layout";
import { Name, PlaceLink, useConversation, Who } from "@/work/places";
import { sayRepeat } from "@/work/repeat";
import { ownZone, reasons, sayReminder, sayTimeIn, sayWhen } from "@/work/words";
import { setStatus, taskApi, taskQuery } from "./queries";
import { isOpen, isOverdue, priorityNames, RunBadge, sayDue, statusNames } from "./standing";
import { TaskThread } from "./TaskThread";

export function TaskPanel({ id, back }: { id: string; back: string }) {
  const query = useQuery(taskQuery(useWorkspace().organizationId, id));
  const [tab, setTab] = useState<"details" | "thread">("details");
  useMarkSeen(id);
  return (
    <Panel kind="Task" back={back} query={query} tools={(data) => <Tools {...data} back={back} />}>
      {(data) => (
        <>
          <div className="space-y-3 px-4 pt-4 md:px-5">
            <h3 dir="auto" className="line-clamp-4 text-lg leading-snug font-semibold wrap-anywhere">
              {data.details.title}
            </h3>
            <div className="flex items-center justify-between gap-3">
              <Segments label="Show" options={{ details: "Details", thread: "Thread" }} value={tab} onChange={setTab} />
              <Finish task={data.task} />
            </div>
          </div>
          {tab === "thread" ? <TaskThread task={data.task} /> : <Details {...data} />}
        </>
      )}
    </Panel>
  );
}

function Finish({ task }: { task: Task }) {
  const { organizationId } = useWorkspace();
  if (!task.mayChange) return null;
  const open = isOpen(task);
  return (
    <Button
      look={open ? "primary" : "plain"}
      onClick={() => attempt(setStatus(organizationId, task.id, open ? TaskStatus.DONE : TaskStatus.OPEN))}
    >
      {open ? <Check /> : <RotateCcw />} {open ? "Mark as done" : "Reopen"}
    </Button>
  );
}

function Tools({ task, details, back }: { task: Task; details: TaskDetails; back: string }) {
  const { organizationId, userId, isAdmin } = useWorkspace();
  const conversation = useConversation(task.conversationId);
  const mayDelete = task.creatorId === userId || (isAdmin && conversation !== undefined && isChannel(conversation));

  const remove = () =>
    confirmThen({
      title: "Delete this task?",
      description: "Its reminders and runs end. Its thread stays.",
      submit: "Delete",
      onSubmit() {
        const call = taskApi.deleteTask({ organizationId, taskId: task.id }).then(() => navigate(back));
        return changing(organizationId, WorkKind.TASK, call);
      },
    });

  return (
    <>
      {task.mayChange && <IconButton icon={Pencil} label="Edit task" onClick={() => dialogs.task({ task })} />}
      <Menu
        trigger="Task actions"
        groups={[
          Object.entries(statusNames).map(
            ([status, label]) =>
              task.mayChange && {
                label,
                checked: Number(status) === details.status,
                run: () => attempt(setStatus(organizationId, task.id, Number(status))),
              },
          ),
          [
            {
              label: "Copy its DONE line",
              icon: Copy,
              run: () => attempt(copy(`DONE ${task.id}`), "Copied. A message with this line finishes the task."),
            },
            mayDelete && { label: "Delete", icon: Trash2, danger: true, run: remove },
          ],
        ]}
      />
    </>
  );
}

function Details({ task, details, runs }: { task: Task; details: TaskDetails; runs: TaskRun[] }) {
  const { status, assigneeId, priority, category, notes, reminderMinutes, runAtDue, repeat, timeZone } = details;
  const conversation = useConversation(task.conversationId);
  const now = useNow();
  const overdue = isOverdue(task, now);
  const dueName = !runAtDue ? "Due" : msOf(task.dueAt) > now ? "Next run" : "Run at";
  const newestMissed = runs.find(({ state }) => state === TaskRunState.MISSED);
  return (
    <PanelBody>
      <Facts
        facts={{
          Status: (
            <span className="flex gap-1.5">
              <Badge tone={status === TaskStatus.DONE || status === TaskStatus.IN_PROGRESS ? "good" : "neutral"}>
                {statusNames[status]}
              </Badge>
              {overdue && <Badge tone="danger">Overdue</Badge>}
            </span>
          ),
          Assignee: <Who id={assigneeId} />,
          [dueName]: task.dueAt && (
            <>
              <span className={clsx(overdue && "text-danger")}>{sayDue(task)}</span>
              {timeZone && timeZone !== ownZone && (
                <span className="block text-muted">{sayTimeIn(timeZone, msOf(task.dueAt))}</span>
              )}
            </>
          ),
          Repeats: repeat && sayRepeat(repeat),
          Reminders: reminderMinutes.map(sayReminder).join(", "),
          Priority: priorityNames[priority],
          Category: category,
          In: conversation && <PlaceLink conversation={conversation} />,
          "Created by": (
            <>
              <Name id={task.createdByAgentId || task.creatorId} />
              {task.createdByAgentId && (
                <>
                  , for <Name id={task.creatorId} />
                </>
              )}
            </>
          ),
          "Assigned by": task.assignerId !== task.creatorId && <Name id={task.assignerId} />,
        }}
      />
      {notes && (
        <Part title="Notes">
          <Markdown text={notes} />
        </Part>
      )}
      {(runAtDue || runs.length > 0) && (
        <Part title="Runs">
          {runs.length === 0 ? (
            <p className="text-muted">None yet. Each run starts in a fresh conversation.</p>
          ) : (
            <ol aria-label="Runs">
              {runs.map((run) => (
                <Run key={run.id} run={run} taskId={task.id} mayRerun={task.mayRerun && run === newestMissed} />
              ))}
            </ol>
          )}
        </Part>
      )}
    </PanelBody>
  );
}

const runNotes: Partial<Record<TaskRunState, string>> = {
  [TaskRunState.WAITING]: "It waits up to 15 minutes for the agent’s Gateway.",
  [TaskRunState.FAILED]: "The agent’s turn failed or was stopped.",
};

function Run({ run, taskId, mayRerun }: { run: TaskRun; taskId: string; mayRerun: boolean }) {
  const { organizationId } = useWorkspace();
  const rerun = () => attempt(changing(organizationId, WorkKind.TASK, taskApi.rerunTask({ organizationId, taskId })));
  const words = [
    run.count > 1 && `The last of ${count(run.count, "run")} in a row.`,
    runNotes[run.state] ?? reasons[run.reason],
    run.rerunId && "A fresh run took its place.",
  ];
  return (
    <RunLine when={sayWhen(msOf(run.dueAt))} badge={<RunBadge state={run.state} />}>
      {words.filter(Boolean).join(" ")}{" "}
      {run.conversationId && (
        <Link className="link block w-fit" href={paths.conversation(organizationId, run.conversationId)}>
          Open its conversation
        </Link>
      )}
      {mayRerun && (
        <Button className="mt-2 flex text-sm text-ink" onClick={rerun}>
          <Play /> Run it now
        </Button>
      )}
    </RunLine>
  );
}
