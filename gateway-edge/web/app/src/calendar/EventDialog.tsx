import { create } from "@bufbuild/protobuf";
import { navigate } from "wouter/use-browser-location";
import { serverNow } from "@/api/clock";
import { useWorkspace } from "@/data/workspace";
import { type CalendarEvent, type EventDetails, EventDetailsSchema } from "@/gen/holdfast/v1/calendar_pb";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { paths } from "@/lib/paths";
import { Choice, Field, Select, TextArea } from "@/ui/Field";
import { FormDialog } from "@/ui/Form";
import { changedFields, changing, newClientId } from "@/work/changes";
import { addMinutes, dayOf, dayPart, isDay, minutesBetween, nextHour, timePart } from "@/work/days";
import { ChannelOptions, Options, Pair, Reminders, useFields, ZoneSelect } from "@/work/fields";
import { isAgentId } from "@/work/places";
import { RepeatRule, RepeatSelect } from "@/work/RepeatFields";
import { draftOfRepeat, repeatOf } from "@/work/repeat";
import { ownZone } from "@/work/words";
import { firstEntryOf } from "./entries";
import { GuestPicker } from "./GuestPicker";
import { calendarApi } from "./queries";

interface Props {
  event?: CalendarEvent;
  /** For a new one: a day or a local time. */
  start?: string;
}

const usualMinutes = 60;

function blank(wanted = ""): EventDetails {
  const now = serverNow();
  const start = timePart(wanted) ? wanted : wanted && wanted !== dayOf(now) ? `${wanted}T09:00` : nextHour(now);
  return create(EventDetailsSchema, {
    start,
    end: addMinutes(start, usualMinutes),
    timeZone: ownZone,
    reminderMinutes: [10],
  });
}

/** `start` and `end` always have a time of day, which an all-day event keeps hidden. */
function fieldsOf({ userIds, agentIds, repeat, start, end, ...rest }: EventDetails) {
  const { title, description, location, meetingLink, allDay, timeZone, reminderMinutes } = rest;
  const times = allDay ? { start: `${start}T09:00`, end: `${end}T10:00` } : { start, end };
  const lists = { guests: [...userIds, ...agentIds], reminderMinutes };
  return {
    title,
    description,
    location,
    meetingLink,
    allDay,
    timeZone,
    repeat: draftOfRepeat(repeat),
    ...times,
    ...lists,
  };
}

function detailsOf({ guests, repeat, start, end, ...fields }: ReturnType<typeof fieldsOf>) {
  return create(EventDetailsSchema, {
    ...fields,
    start: fields.allDay ? dayPart(start) : start,
    end: fields.allDay ? dayPart(end) : end,
    repeat: repeatOf(repeat),
    userIds: guests.filter((id) => !isAgentId(id)),
    agentIds: guests.filter(isAgentId),
  });
}

/** Creates an event, or changes the one that it is given. */
export default function EventDialog({ event, start: wanted }: Props) {
  const { organizationId, userId, ownProjects } = useWorkspace();
  const [fields, set, first] = useFields(() => fieldsOf(event?.details ?? blank(wanted)));
  // The length outlasts the moments in which a half-typed start is empty.
  const [{ clientEventId, place, minutes }, setOther] = useFields(() => ({
    clientEventId: newClientId(),
    place: "",
    minutes: minutesBetween(first.start, first.end),
  }));
  const { title, description, location, meetingLink, allDay, start, end, timeZone, repeat, guests } = fields;
  const details = detailsOf(fields);
  const withTime = (typed: string, old: string) => (allDay && typed ? `${typed}T${timePart(old) || "09:00"}` : typed);

  function moveStart(typed: string) {
    const moved = withTime(typed, start);
    set({ start: moved, ...(isDay(dayPart(moved)) && { end: addMinutes(moved, minutes) }) });
  }

  function moveEnd(typed: string) {
    const moved = withTime(typed, end);
    const length = minutesBetween(start, moved);
    set({ end: moved });
    if (length > 0) setOther({ minutes: length });
  }

  async function save() {
    const changed = changedFields(EventDetailsSchema, detailsOf(first), details, [
      "start",
      "end",
      "all_day",
      "time_zone",
    ]);
    if (event && changed.length === 0) return;
    const where = ownProjects.some(({ id }) => id === place) ? { projectId: place } : { conversationId: place };
    const call = event
      ? calendarApi.updateEvent({ organizationId, eventId: event.id, details, updateMask: { paths: changed } })
      : calendarApi.createEvent({ organizationId, details, clientEventId, ...where });
    const saved = await changing<{ event?: CalendarEvent }>(organizationId, WorkKind.EVENT, call);
    if (!event || !details.repeat) show(organizationId, saved.event);
  }

  return (
    <FormDialog
      wide
      title={event ? "Edit event" : "New event"}
      description={event?.details?.repeat && "It repeats, so this changes every time. The start is that of the first."}
      submit={event ? "Save" : "Create event"}
      onSubmit={save}
    >
      <Field label="Title" dir="auto" value={title} onChange={({ target }) => set({ title: target.value })} />
      <div className="space-y-2">
        <Pair>
          <Field
            label="Starts"
            type={allDay ? "date" : "datetime-local"}
            value={details.start}
            onChange={({ target }) => moveStart(target.value)}
          />
          <Field
            label="Ends"
            type={allDay ? "date" : "datetime-local"}
            value={details.end}
            onChange={({ target }) => moveEnd(target.value)}
          />
        </Pair>
        <div className="flex items-center gap-5 whitespace-nowrap">
          <Choice label="All day" checked={allDay} onChange={({ target }) => set({ allDay: target.checked })} />
          <ZoneSelect value={timeZone} onChange={(timeZone) => set({ timeZone })} />
        </div>
      </div>
      <Pair>
        <RepeatSelect value={repeat} onChange={(repeat) => set({ repeat })} />
        {!event && (
          <Select label="Seen by" value={place} onChange={({ target }) => setOther({ place: target.value })}>
            <option value="">Those invited</option>
            <ChannelOptions />
            <Options label="Projects" options={ownProjects} />
          </Select>
        )}
      </Pair>
      <RepeatRule value={repeat} start={start} onChange={(repeat) => set({ repeat })} />
      <Pair>
        <div>
          <GuestPicker
            organizerId={event?.organizerId ?? userId}
            value={guests}
            onChange={(guests) => set({ guests })}
          />
          {details.agentIds.length > 0 && (
            <p className="mt-1.5 text-xs text-muted">An agent wakes when invited, and at each reminder.</p>
          )}
        </div>
        <Reminders value={fields.reminderMinutes} onChange={(reminderMinutes) => set({ reminderMinutes })} />
      </Pair>
      <Pair>
        <Field
          label="Location"
          required={false}
          value={location}
          onChange={({ target }) => set({ location: target.value })}
        />
        <Field
          label="Meeting link"
          inputMode="url"
          required={false}
          placeholder="https://"
          value={meetingLink}
          onChange={({ target }) => set({ meetingLink: target.value })}
        />
      </Pair>
      <TextArea label="Description" value={description} onChange={({ target }) => set({ description: target.value })} />
    </FormDialog>
  );
}

/** Turns the calendar to an event, and keeps its view. */
function show(organizationId: string, event?: CalendarEvent) {
  if (!event?.details) return;
  const { firstDay, startMs } = firstEntryOf(event, event.details);
  const span = new URLSearchParams(location.search).get("span") ?? "month";
  navigate(
    paths.page(
      organizationId,
      `calendar/${event.id}?${new URLSearchParams({ span, day: firstDay, at: String(startMs) })}`,
    ),
  );
}
