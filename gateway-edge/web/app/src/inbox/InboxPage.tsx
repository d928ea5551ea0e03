import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { CheckCheck, Inbox } from "lucide-react";
import { inboxApi, inboxQuery } from "@/data/work";
import { useName, useWorkspace } from "@/data/workspace";
import { type Notification, WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { formatTime, msOf } from "@/lib/format";
import { PageHeader } from "@/shell/PageHeader";
import { tones } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/states";
import { attempt } from "@/ui/toast";
import { changing } from "@/work/changes";
import { dayOf } from "@/work/days";
import { useNow } from "@/work/hooks";
import { Column, Row, Rows, ZoneNote } from "@/work/layout";
import { sayDay } from "@/work/words";
import { describe } from "./describe";

export default function InboxPage() {
  const { organizationId } = useWorkspace();
  const query = useQuery(inboxQuery(organizationId));
  useNow();

  function markAll() {
    const throughNumber = query.data?.notifications[0]?.number;
    const call = inboxApi.markNotificationsRead({ organizationId, throughNumber });
    attempt(changing(organizationId, WorkKind.NOTIFICATION, call));
  }

  return (
    <>
      <PageHeader title="Inbox">
        <Button look="quiet" disabled={!query.data?.unreadCount} onClick={markAll}>
          <CheckCheck /> Mark all as read
        </Button>
      </PageHeader>
      <div className="@container flex min-h-0 flex-1 flex-col">
        <Loaded query={query}>{({ notifications }) => <Entries entries={notifications} />}</Loaded>
      </div>
    </>
  );
}

function Entries({ entries }: { entries: Notification[] }) {
  if (entries.length === 0) {
    return (
      <Empty icon={Inbox} title="Nothing needs you">
        Invitations, reminders and tasks that are given to you arrive here.
      </Empty>
    );
  }
  const dayOfEntry = ({ createdAt }: Notification) => dayOf(msOf(createdAt));
  return (
    <Column>
      {[...new Set(entries.map(dayOfEntry))].map((day) => (
        <Rows key={day} title={sayDay(day)}>
          {entries
            .filter((entry) => dayOfEntry(entry) === day)
            .map((entry) => (
              <Entry key={entry.number} entry={entry} />
            ))}
        </Rows>
      ))}
      <ZoneNote />
    </Column>
  );
}

function Entry({ entry }: { entry: Notification }) {
  const { icon: Icon, tone, words, href } = describe(useWorkspace().organizationId, entry, useName(entry.byId));
  return (
    <Row
      href={href}
      picture={
        <span
          className={clsx("grid size-8 shrink-0 place-items-center rounded-lg", tones[entry.read ? "neutral" : tone])}
        >
          <Icon />
        </span>
      }
      title={<bdi className={entry.read ? "font-normal text-soft" : "font-semibold"}>{entry.title}</bdi>}
      detail={words}
    >
      <span className="text-xs text-muted tabular-nums">{formatTime(msOf(entry.createdAt))}</span>
      {!entry.read && <span role="img" aria-label="unread" className="size-2 shrink-0 rounded-full bg-link" />}
    </Row>
  );
}
