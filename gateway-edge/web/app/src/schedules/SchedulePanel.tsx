import { useQuery } from "@tanstack/react-query";
import { Copy, Pause, Play, Trash2, UserCheck } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { Role } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { RunOutcome, RunReason, type Schedule, type ScheduleRun, ScheduleStatus } from "@/gen/holdfast/v1/schedule_pb";
import { useMarkSeen } from "@/inbox/useMarkSeen";
import { count, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Markdown } from "@/markdown/Markdown";
import { dialogs } from "@/shell/dialogs";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { confirmThen } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { attempt } from "@/ui/toast";
import { changing } from "@/work/changes";
import { Facts, Panel, PanelBody, Part, RunLine } from "@/work/layout";
import { Name, PlaceLink, useConversation, Who } from "@/work/places";
import { inSentence, ownZone, reasons, sayTimeIn, sayWhen, zoneName } from "@/work/words";
import { scheduleApi, scheduleQuery } from "./queries";
import { StatusBadge, sayRhythm } from "./standing";

export function SchedulePanel({ id }: { id: string }) {
  const { organizationId } = useWorkspace();
  const query = useQuery(scheduleQuery(organizationId, id));
  const back = paths.page(organizationId, "schedules");
  useMarkSeen(id);

  const remove = () =>
    confirmThen({
      title: "Delete this schedule?",
      description: "Its history goes with it. The messages that it has posted stay.",
      submit: "Delete",
      onSubmit() {
        const call = scheduleApi.deleteSchedule({ organizationId, scheduleId: id }).then(() => navigate(back));
        return changing(organizationId, WorkKind.SCHEDULE, call);
      },
    });

  return (
    <Panel
      kind="Schedule"
      back={back}
      query={query}
      tools={({ schedule }) => (
        <>
          <IconButton icon={Copy} label="Duplicate schedule" onClick={() => dialogs.schedule({ like: schedule })} />
          <IconButton icon={Trash2} label="Delete schedule" onClick={remove} />
        </>
      )}
    >
      {(data) => <Details {...data} />}
    </Panel>
  );
}

function Details({ schedule, runs }: { schedule: Schedule; runs: ScheduleRun[] }) {
  const { text, status, stopReason, creatorId, repeat, timeZone, firstSendAt, upcoming, runCount } = schedule;
  const conversation = useConversation(schedule.conversationId);
  return (
    <PanelBody>
      <div className="rounded-xl border bg-sunken px-3.5 py-3">
        <Markdown text={text} />
      </div>
      {reasons[stopReason] && (
        <Note tone={status === ScheduleStatus.STOPPED ? "danger" : "warn"}>{reasons[stopReason]}</Note>
      )}
      <Facts
        facts={{
          Status: <StatusBadge status={status} />,
          "Posts to": conversation && <PlaceLink conversation={conversation} />,
          "Posts as": <Who id={creatorId} />,
          When: (
            <>
              {sayRhythm(schedule)}
              <span className="block text-muted">
                {repeat
                  ? sayTimeIn(timeZone, msOf(firstSendAt))
                  : `${schedule.intervalMinutes ? "From " : ""}${sayWhen(msOf(firstSendAt))}`}
              </span>
            </>
          ),
        }}
      />
      <Action schedule={schedule} />
      {upcoming.length > 0 && (
        <Part title={`Next ${upcoming.length > 1 ? "runs" : "run"}, in ${zoneName(ownZone)}`}>
          <ol aria-label="Next runs" className="space-y-1.5 tabular-nums">
            {upcoming.map(msOf).map((ms) => (
              <li key={ms} className="text-soft first:font-medium first:text-ink">
                {sayWhen(ms)}
              </li>
            ))}
          </ol>
        </Part>
      )}
      <Part title={runCount > 0 ? `History · ${count(runCount, "message")} posted` : "History"}>
        {runs.length === 0 ? (
          <p className="text-muted">It hasn’t run yet.</p>
        ) : (
          <ol aria-label="History">
            {runs.map((run) => (
              <Run key={msOf(run.dueAt)} run={run} conversationId={schedule.conversationId} />
            ))}
          </ol>
        )}
      </Part>
    </PanelBody>
  );
}

/** What the person can do about its status. */
function Action({ schedule: { id: scheduleId, status, stopReason, creatorId } }: { schedule: Schedule }) {
  const { organizationId, userId, members } = useWorkspace();
  const act = (method: "pauseSchedule" | "resumeSchedule" | "takeOverSchedule") =>
    changing<unknown>(organizationId, WorkKind.SCHEDULE, scheduleApi[method]({ organizationId, scheduleId }));
  const takeOver = () =>
    confirmThen({
      title: "Take over this schedule?",
      description: "It goes on from its next time, and posts in your name.",
      submit: "Take over",
      look: "primary",
      onSubmit: () => act("takeOverSchedule"),
    });

  if (status === ScheduleStatus.COMPLETED) return null;
  const active = status === ScheduleStatus.ACTIVE;
  if (active || creatorId === userId) {
    return (
      <Button onClick={() => attempt(act(active ? "pauseSchedule" : "resumeSchedule"))}>
        {active ? <Pause /> : <Play />} {active ? "Pause" : "Resume"}
      </Button>
    );
  }
  const stillAdmin = members.some((member) => member.userId === creatorId && member.role >= Role.ADMIN);
  return stillAdmin && stopReason !== RunReason.CREATOR_LOST_ACCESS ? (
    <p className="text-muted">
      Only <Name id={creatorId} /> can resume it, since it posts in their name.
    </p>
  ) : (
    <Button look="primary" onClick={takeOver}>
      <UserCheck /> Take over
    </Button>
  );
}

function Run({ run, conversationId }: { run: ScheduleRun; conversationId: string }) {
  const { organizationId } = useWorkspace();
  const posted = run.outcome === RunOutcome.POSTED;
  return (
    <RunLine
      when={sayWhen(msOf(run.dueAt))}
      badge={
        <Badge tone={posted ? "good" : "warn"}>
          {posted ? "Posted" : run.outcome === RunOutcome.MISSED ? "Missed" : "Skipped"}
        </Badge>
      }
    >
      {run.count > 1 && `${count(run.count, "run")}, until ${inSentence(sayWhen(msOf(run.lastDueAt)))}. `}
      {reasons[run.reason]}
      {run.messageId && (
        <Link className="link" href={paths.conversation(organizationId, conversationId, { message: run.messageId })}>
          View the message
        </Link>
      )}
    </RunLine>
  );
}
