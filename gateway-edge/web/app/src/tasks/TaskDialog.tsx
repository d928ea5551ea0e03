import { create } from "@bufbuild/protobuf";
import { navigate } from "wouter/use-browser-location";
import { useName, useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { type Task, type TaskDetails, TaskDetailsSchema, TaskPriority } from "@/gen/holdfast/v1/task_pb";
import { paths } from "@/lib/paths";
import { Choice, Field, Select, TextArea } from "@/ui/Field";
import { FormDialog } from "@/ui/Form";
import { changedFields, changing, newClientId } from "@/work/changes";
import { dayPart, localIn, timePart } from "@/work/days";
import { ChannelOptions, Pair, Reminders, useFields, ZoneSelect } from "@/work/fields";
import { isAgentId } from "@/work/places";
import { RepeatRule, RepeatSelect } from "@/work/RepeatFields";
import { draftOfRepeat, repeatOf } from "@/work/repeat";
import { ownZone } from "@/work/words";
import { AssigneeOptions } from "./AssigneeOptions";
import { taskApi, updateTask } from "./queries";
import { priorityNames } from "./standing";

function fieldsOf({
  title,
  notes,
  category,
  assigneeId,
  priority,
  reminderMinutes,
  runAtDue,
  ...details
}: TaskDetails) {
  const timeZone = details.timeZone || ownZone;
  // The API also takes an instant, which is longer than any local time.
  const due = details.due.length > 16 ? localIn(timeZone, Date.parse(details.due)) : details.due;
  const times = { day: dayPart(due), time: timePart(due), timeZone, repeat: draftOfRepeat(details.repeat) };
  return { title, notes, category, assigneeId, priority, reminderMinutes, runAtDue, ...times };
}

/** Leaves out what the form holds but no longer shows. */
function detailsOf({ day, time, repeat, ...fields }: ReturnType<typeof fieldsOf>) {
  const runAtDue = fields.runAtDue && isAgentId(fields.assigneeId);
  return create(TaskDetailsSchema, {
    ...fields,
    due: day && time ? `${day}T${time}` : day,
    runAtDue,
    reminderMinutes: day && !runAtDue ? fields.reminderMinutes : [],
    repeat: runAtDue ? repeatOf(repeat) : undefined,
  });
}

/** Creates a task, or changes the one that it is given. */
export default function TaskDialog({ task }: { task?: Task }) {
  const { organizationId, userId, names } = useWorkspace();
  const [{ clientTaskId, conversationId }, setPlace] = useFields(() => ({
    clientTaskId: newClientId(),
    conversationId: "",
  }));
  const [fields, set, first] = useFields(() =>
    fieldsOf(task?.details ?? create(TaskDetailsSchema, { assigneeId: userId, priority: TaskPriority.NORMAL })),
  );
  const { title, notes, category, assigneeId, priority, day, time, timeZone, repeat } = fields;
  const details = detailsOf(fields);
  const assignee = useName(assigneeId);

  async function save() {
    if (task) {
      const changed = changedFields(TaskDetailsSchema, detailsOf(first), details, ["due", "time_zone", "repeat"]);
      if (changed.length > 0) await updateTask(organizationId, task.id, details, changed);
      return;
    }
    const call = taskApi.createTask({ organizationId, details, conversationId, clientTaskId });
    const created = await changing(organizationId, WorkKind.TASK, call);
    navigate(paths.page(organizationId, `tasks/${created.task?.id}`));
  }

  return (
    <FormDialog wide title={task ? "Edit task" : "New task"} submit={task ? "Save" : "Create task"} onSubmit={save}>
      <Field label="Title" dir="auto" value={title} onChange={({ target }) => set({ title: target.value })} />
      <TextArea label="Notes" value={notes} onChange={({ target }) => set({ notes: target.value })} />
      <Pair>
        <Select label="Assignee" value={assigneeId} onChange={({ target }) => set({ assigneeId: target.value })}>
          {!names.has(assigneeId) && <option value={assigneeId}>{assignee}</option>}
          <AssigneeOptions />
        </Select>
        {!task && (
          <Select
            label="Seen by"
            value={conversationId}
            onChange={({ target }) => setPlace({ conversationId: target.value })}
          >
            <option value="">{assigneeId === userId ? "Only me" : `Me and ${assignee}`}</option>
            <ChannelOptions />
          </Select>
        )}
      </Pair>
      {isAgentId(assigneeId) && (
        <Choice
          label="Run at the due time"
          hint={
            details.runAtDue
              ? `${assignee} gets the task only then, in a fresh conversation each time.`
              : `Otherwise ${assignee} gets the task now, and reminders in its thread.`
          }
          checked={details.runAtDue}
          onChange={({ target }) => set({ runAtDue: target.checked })}
        />
      )}
      <Pair>
        <div className="space-y-1.5">
          <div className="grid grid-cols-[6fr_5fr] gap-2 *:min-w-0">
            <Field
              label={details.repeat ? "From" : "Due"}
              type="date"
              required={details.runAtDue || time !== ""}
              value={day}
              onChange={({ target }) => set({ day: target.value })}
            />
            <Field
              label="At"
              type="time"
              required={details.runAtDue}
              value={time}
              onChange={({ target }) => set({ time: target.value })}
            />
          </div>
          <ZoneSelect value={timeZone} onChange={(timeZone) => set({ timeZone })} />
        </div>
        {details.runAtDue ? (
          <RepeatSelect value={repeat} onChange={(repeat) => set({ repeat })} />
        ) : (
          <Reminders
            disabled={!day}
            value={details.reminderMinutes}
            onChange={(reminderMinutes) => set({ reminderMinutes })}
          />
        )}
      </Pair>
      {details.runAtDue && <RepeatRule value={repeat} start={day} onChange={(repeat) => set({ repeat })} />}
      <Pair>
        <Select label="Priority" value={priority} onChange={({ target }) => set({ priority: Number(target.value) })}>
          {Object.entries(priorityNames).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </Select>
        <Field
          label="Category"
          required={false}
          value={category}
          onChange={({ target }) => set({ category: target.value })}
        />
      </Pair>
    </FormDialog>
  );
}
