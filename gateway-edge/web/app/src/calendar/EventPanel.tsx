import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useQuery } from "@tanstack/react-query";
import { CalendarX, Download, Pencil, Trash2 } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import { EventResponse } from "@/gen/holdfast/v1/calendar_pb";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { useMarkSeen } from "@/inbox/useMarkSeen";
import { Markdown } from "@/markdown/Markdown";
import { dialogs } from "@/shell/dialogs";
import { Badge, type Tone } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { Choice, Choices } from "@/ui/Field";
import { confirmThen } from "@/ui/Form";
import { Menu } from "@/ui/Menu";
import { Note } from "@/ui/Note";
import { attempt } from "@/ui/toast";
import { changing } from "@/work/changes";
import { Facts, Panel, PanelBody, Part } from "@/work/layout";
import { Name, PlaceLink, useConversation, Who } from "@/work/places";
import { sayRepeat } from "@/work/repeat";
import { ownZone, sayDay, sayReminder, sayTimeIn, sayWhen, zoneName } from "@/work/words";
import { type Entry, firstEntryOf } from "./entries";
import { calendarApi, download, eventQuery } from "./queries";
import { sayHours } from "./view";

/** Shows one occurrence of an event, or else its first. */
export function EventPanel({ id, occurrence, back }: { id: string; occurrence?: Entry; back: string }) {
  const query = useQuery({
    ...eventQuery(useWorkspace().organizationId, id),
    select: ({ event, details }): Entry =>
      occurrence && details.repeat ? { ...occurrence, event, details } : firstEntryOf(event, details),
  });
  useMarkSeen(id);
  return (
    <Panel kind="Event" back={back} query={query} tools={(entry) => <Tools entry={entry} back={back} />}>
      {(entry) => <Details entry={entry} />}
    </Panel>
  );
}

function sayTimes(entry: Entry): string {
  const { details, firstDay, lastDay, startMs, endMs } = entry;
  if (firstDay === lastDay) return `${sayDay(firstDay)}, ${details.allDay ? "all day" : sayHours(entry)}`;
  return details.allDay ? `${sayDay(firstDay)} – ${sayDay(lastDay)}` : `${sayWhen(startMs)} – ${sayWhen(endMs)}`;
}

function Tools({ entry, back }: { entry: Entry; back: string }) {
  const { organizationId } = useWorkspace();
  const { event, details } = entry;
  const request = { organizationId, eventId: event.id };
  const changeable = event.mayChange && !event.cancelled;

  const cancel = () =>
    confirmThen({
      title: "Call off this event?",
      description: "It stays in the calendar, struck through, and reminds nobody. The people invited are told.",
      submit: "Call it off",
      children: details.repeat && !entry.cancelled && (
        <Choices label="Which">
          <Choice type="radio" name="which" value="one" label="Only this time" hint={sayTimes(entry)} defaultChecked />
          <Choice type="radio" name="which" value="all" label="Every time" hint={sayRepeat(details.repeat)} />
        </Choices>
      ),
      onSubmit(value) {
        const occurrenceStartAt = value("which") === "one" ? timestampFromMs(entry.startMs) : undefined;
        return changing(organizationId, WorkKind.EVENT, calendarApi.cancelEvent({ ...request, occurrenceStartAt }));
      },
    });

  const remove = () =>
    confirmThen({
      title: "Delete this event?",
      description: `It leaves everyone’s calendar${details.repeat ? " with all its repeats" : ""}, and nobody is told.`,
      submit: "Delete",
      onSubmit: () =>
        changing(
          organizationId,
          WorkKind.EVENT,
          calendarApi.deleteEvent(request).then(() => navigate(back)),
        ),
    });

  return (
    <>
      {changeable && <IconButton icon={Pencil} label="Edit event" onClick={() => dialogs.event({ event })} />}
      <Menu
        trigger="Event actions"
        groups={[
          [
            {
              label: "Export as iCalendar",
              icon: Download,
              run: () => attempt(download(organizationId, details.title, event.id)),
            },
          ],
          [
            changeable && { label: entry.cancelled ? "Call off every time" : "Call off", icon: CalendarX, run: cancel },
            event.mayChange && { label: "Delete", icon: Trash2, danger: true, run: remove },
          ],
        ]}
      />
    </>
  );
}

const answers: Record<number, [Tone, string]> = {
  [EventResponse.GOING]: ["good", "Going"],
  [EventResponse.MAYBE]: ["warn", "Maybe"],
  [EventResponse.NO]: ["danger", "Not going"],
};

function Details({ entry }: { entry: Entry }) {
  const { organizationId, userId, projects } = useWorkspace();
  const { event, details } = entry;
  const { title, description, location, meetingLink, repeat, timeZone, allDay, reminderMinutes, agentIds } = details;
  const conversation = useConversation(event.conversationId);
  const people = [event.organizerId, ...details.userIds];
  const answer = (response: number) =>
    attempt(
      changing(
        organizationId,
        WorkKind.EVENT,
        calendarApi.respondToEvent({ organizationId, eventId: event.id, response }),
      ),
    );

  return (
    <PanelBody>
      <div>
        <h3 dir="auto" className="text-lg leading-snug font-semibold wrap-anywhere">
          {title}
        </h3>
        <p className="mt-1 text-soft">{sayTimes(entry)}</p>
      </div>
      {(entry.cancelled || event.cancelled) && (
        <Note tone="warn">
          {event.cancelled ? "This event is cancelled." : "This time is cancelled. The others stand."}
        </Note>
      )}
      {people.includes(userId) && !event.cancelled && (
        <fieldset aria-label="Your answer" className="flex min-w-0 gap-2">
          {Object.entries(answers).map(([response, [, label]]) => {
            const given = event.responses[userId] === Number(response);
            return (
              <Button
                key={response}
                look={given ? "primary" : "plain"}
                aria-pressed={given}
                className="flex-1"
                onClick={() => answer(Number(response))}
              >
                {label}
              </Button>
            );
          })}
        </fieldset>
      )}
      <Facts
        facts={{
          Repeats: repeat && sayRepeat(repeat),
          "Time zone": !allDay && (
            <>
              {zoneName(ownZone)}
              {timeZone !== ownZone && (
                <span className="block text-muted">Set for {sayTimeIn(timeZone, entry.startMs)}</span>
              )}
            </>
          ),
          Location: location,
          Link: meetingLink && (
            <a className="link" href={meetingLink} target="_blank" rel="noopener noreferrer">
              {meetingLink}
            </a>
          ),
          Reminders: reminderMinutes.map(sayReminder).join(", "),
          "Seen by": conversation ? (
            <PlaceLink conversation={conversation} />
          ) : (
            (projects.find(({ id }) => id === event.projectId)?.name ?? "Those invited")
          ),
          "Created by": event.createdByAgentId && <Name id={event.createdByAgentId} />,
        }}
      />
      {description && (
        <Part title="Description">
          <Markdown text={description} />
        </Part>
      )}
      <Part title="Guests">
        <ul aria-label="Guests" className="space-y-2">
          {[...people, ...agentIds].map((id) => {
            const [tone, label] = answers[event.responses[id] ?? 0] ?? [];
            const organizes = id === event.organizerId;
            return (
              <li key={id} className="flex items-center gap-2">
                <Who id={id} />
                <span className="flex-1 text-xs text-muted">
                  {organizes ? "Organizer" : agentIds.includes(id) && "Agent"}
                </span>
                {label ? (
                  <Badge tone={tone}>{label}</Badge>
                ) : (
                  details.userIds.includes(id) && <span className="shrink-0 text-xs text-muted">No answer yet</span>
                )}
              </li>
            );
          })}
        </ul>
      </Part>
    </PanelBody>
  );
}
