import { useQuery } from "@tanstack/react-query";
import { Clock, Lock, Repeat } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";
import { useWorkspace } from "@/data/workspace";
import { RunOutcome, type Schedule, ScheduleStatus } from "@/gen/holdfast/v1/schedule_pb";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { plainText } from "@/markdown/parse";
import { dialogs } from "@/shell/dialogs";
import { PageHeader } from "@/shell/PageHeader";
import { Button } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/states";
import { useNow, usePageKeys } from "@/work/hooks";
import { Column, NewButton, Row, Rows, Split, ZoneNote } from "@/work/layout";
import { placeName, useConversation } from "@/work/places";
import { sayWhen } from "@/work/words";
import { schedulesQuery } from "./queries";
import { SchedulePanel } from "./SchedulePanel";
import { StatusBadge, sayRhythm } from "./standing";

const shownStep = 100;
const create = () => dialogs.schedule({});

export default function SchedulesPage() {
  if (useWorkspace().isAdmin) return <Schedules />;
  return (
    <>
      <PageHeader title="Schedules" />
      <Empty icon={Lock} title="Schedules are for Owners and Admins">
        To have an agent work at a set time, give it a task.
      </Empty>
    </>
  );
}

function Schedules() {
  const { organizationId } = useWorkspace();
  const openId = useParams()["*"];
  const query = useQuery(schedulesQuery(organizationId));
  usePageKeys({ n: create });
  useNow();
  return (
    <Split panel={openId && <SchedulePanel key={openId} id={openId} />}>
      <PageHeader title="Schedules">
        <NewButton label="New schedule" onClick={create} />
      </PageHeader>
      <Loaded query={query}>{(data) => <Lists {...data} openId={openId} />}</Loaded>
    </Split>
  );
}

const groups = {
  Stopped: ScheduleStatus.STOPPED,
  "Coming up": ScheduleStatus.ACTIVE,
  Paused: ScheduleStatus.PAUSED,
  Completed: ScheduleStatus.COMPLETED,
};

function Lists({ schedules, schedulesMax, openId }: { schedules: Schedule[]; schedulesMax: number; openId?: string }) {
  const { organizationId } = useWorkspace();
  const [shownMax, setShownMax] = useState(shownStep);
  if (schedules.length === 0) {
    return (
      <Empty icon={Clock} title="Nothing is scheduled" action={<Button onClick={create}>Schedule a message</Button>}>
        A schedule posts a message in your name, once or again and again. It wakes agents as if you had typed it.
      </Empty>
    );
  }
  const ordered = schedules.toSorted(
    (a, b) => msOf(a.nextRunAt) - msOf(b.nextRunAt) || msOf(b.createdAt) - msOf(a.createdAt),
  );
  const lists = Object.entries(groups).map(([title, status]) => ({
    title,
    members: ordered.filter((schedule) => schedule.status === status),
  }));
  return (
    <Column>
      {lists.map(({ title, members }) => (
        <Rows key={title} title={title}>
          {members.slice(0, shownMax).map((schedule) => (
            <ScheduleRow key={schedule.id} schedule={schedule} open={schedule.id === openId} />
          ))}
        </Rows>
      ))}
      {lists.some(({ members }) => members.length > shownMax) && (
        <Button onClick={() => setShownMax(shownMax + shownStep)}>Show more</Button>
      )}
      <div className="flex flex-wrap justify-between gap-x-6 gap-y-2 px-1 text-xs text-muted">
        <ZoneNote />
        <p>
          Up to {schedulesMax.toLocaleString()} can be active or paused ·{" "}
          <Link className="link underline" href={paths.settings(organizationId, "templates")}>
            Templates
          </Link>
        </p>
      </div>
    </Column>
  );
}

function ScheduleRow({ schedule, open }: { schedule: Schedule; open: boolean }) {
  const workspace = useWorkspace();
  const { id, text, status, nextRunAt, lastRun, repeat, intervalMinutes } = schedule;
  const conversation = useConversation(schedule.conversationId);
  const Icon = repeat || intervalMinutes ? Repeat : Clock;
  return (
    <Row
      href={paths.page(workspace.organizationId, `schedules/${id}`)}
      open={open}
      picture={<Icon className="text-muted" />}
      title={<bdi>{plainText(text.slice(0, 300)) || text}</bdi>}
      detail={
        <>
          {conversation && `${placeName(conversation, workspace)} · `}
          {sayRhythm(schedule)}
          {lastRun && lastRun.outcome !== RunOutcome.POSTED && <span className="text-warn"> · Last run not sent</span>}
        </>
      }
    >
      {nextRunAt ? (
        <span className="text-right text-[0.8125rem] text-soft tabular-nums @max-md:max-w-22">
          <span className="sr-only">Next run: </span>
          {sayWhen(msOf(nextRunAt))}
        </span>
      ) : (
        <StatusBadge status={status} />
      )}
    </Row>
  );
}
