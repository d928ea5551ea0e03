import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ListTodo, SearchX } from "lucide-react";
import { useState } from "react";
import { useParams, useSearchParams } from "wouter";
import { useWorkspace } from "@/data/workspace";
import type { Task } from "@/gen/holdfast/v1/task_pb";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { matching } from "@/lib/text";
import { dialogs } from "@/shell/dialogs";
import { PageHeader } from "@/shell/PageHeader";
import { Button } from "@/ui/Button";
import { Segments } from "@/ui/Segments";
import { Empty, Loaded } from "@/ui/states";
import { dayOf } from "@/work/days";
import { useNow, usePageKeys } from "@/work/hooks";
import { Column, NewButton, Rows, Split, ZoneNote } from "@/work/layout";
import { AssigneeOptions } from "./AssigneeOptions";
import { tasksQuery } from "./queries";
import { isOpen, isOverdue } from "./standing";
import { TaskPanel } from "./TaskPanel";
import { TaskRow } from "./TaskRow";

const shownStep = 100;
const create = () => dialogs.task({});

export default function TasksPage() {
  const { organizationId } = useWorkspace();
  const openId = useParams()["*"];
  const [search, setSearch] = useSearchParams();
  const [typed, setTyped] = useState("");
  const show = search.get("show") === "closed" ? "closed" : "open";
  const assigneeId = search.get("assignee") ?? "";
  const query = useQuery({
    ...tasksQuery(organizationId, show === "open", assigneeId),
    placeholderData: keepPreviousData,
  });
  usePageKeys({ n: create });

  const hrefOf = (id = "") =>
    paths.page(organizationId, `tasks${id && `/${id}`}${search.size > 0 ? `?${search}` : ""}`);
  const narrowTo = (name: string, value: string) =>
    setSearch({ ...Object.fromEntries(search), [name]: value }, { replace: true });

  return (
    <Split panel={openId && <TaskPanel key={openId} id={openId} back={hrefOf()} />}>
      <PageHeader title="Tasks">
        <NewButton label="New task" onClick={create} />
      </PageHeader>
      <div className="mx-auto flex w-full max-w-3xl flex-wrap items-center gap-2 px-3 pt-3 pb-1 @xl:px-6 @xl:pt-5">
        <Segments
          label="Status"
          options={{ open: "Open", closed: "Closed" }}
          value={show}
          onChange={(value) => narrowTo("show", value)}
        />
        <select
          aria-label="Assigned to"
          className="input h-8 w-36 truncate pointer-coarse:h-10 @max-md:flex-1"
          value={assigneeId}
          onChange={({ target }) => narrowTo("assignee", target.value)}
        >
          <option value="">Anyone</option>
          <AssigneeOptions />
        </select>
        <input
          type="search"
          aria-label="Find a task"
          placeholder="Find a task"
          className="input h-8 pointer-coarse:h-10 @md:ml-auto @md:w-auto @md:max-w-56 @md:min-w-0 @md:flex-1"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </div>
      <Loaded query={query}>
        {(tasks) => {
          const found = matching(tasks, typed.trim(), ({ details }) => `${details?.title} ${details?.category}`);
          if (found.length > 0) return <Lists tasks={found} openId={openId} hrefOf={hrefOf} />;
          if (typed.trim() || assigneeId || show === "closed")
            return (
              <Empty icon={SearchX} title={`No ${show} task${typed.trim() || assigneeId ? " matches" : " yet"}`} />
            );
          return (
            <Empty icon={ListTodo} title="Nothing to do" action={<Button onClick={create}>Create a task</Button>}>
              Give a task to a person or an agent. An agent can also be run at the due time, once or again and again.
            </Empty>
          );
        }}
      </Loaded>
    </Split>
  );
}

const groups = ["Overdue", "Today", "Later", "No due time", "Closed"] as const;

function groupOf(task: Task, now: number): (typeof groups)[number] {
  if (!isOpen(task)) return "Closed";
  if (!task.dueAt) return "No due time";
  if (isOverdue(task, now)) return "Overdue";
  return dayOf(msOf(task.dueAt)) > dayOf(now) ? "Later" : "Today";
}

function Lists({ tasks, openId, hrefOf }: { tasks: Task[]; openId?: string; hrefOf: (id: string) => string }) {
  const now = useNow();
  const [shownMax, setShownMax] = useState(shownStep);
  const shown = tasks
    .map((task) => {
      const group = groupOf(task, now);
      const urgency = group === "Closed" ? 0 : msOf(task.dueAt) - (task.details?.priority ?? 0);
      return { task, group, rank: groups.indexOf(group), urgency, age: -msOf(task.createdAt) };
    })
    .sort((a, b) => a.rank - b.rank || a.urgency - b.urgency || a.age - b.age)
    .slice(0, shownMax);
  return (
    <Column>
      {groups.map((title) => (
        <Rows key={title} title={title}>
          {shown
            .filter(({ group }) => group === title)
            .map(({ task }) => (
              <TaskRow
                key={task.id}
                task={task}
                overdue={title === "Overdue"}
                href={hrefOf(task.id)}
                open={task.id === openId}
              />
            ))}
        </Rows>
      ))}
      {tasks.length > shownMax && (
        <Button onClick={() => setShownMax(shownMax + shownStep)}>
          Show more of the other {(tasks.length - shownMax).toLocaleString()}
        </Button>
      )}
      <ZoneNote />
    </Column>
  );
}
