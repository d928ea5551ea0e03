import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { createClient } from "@connectrpc/connect";
import { queryOptions } from "@tanstack/react-query";
import { listAll, transport } from "@/api/client";
import { workKey } from "@/data/work";
import { CalendarService } from "@/gen/holdfast/v1/calendar_pb";
import { WorkKind } from "@/gen/holdfast/v1/notification_pb";
import { addDays, startOf } from "@/work/days";
import { entriesOf } from "./entries";

export const calendarApi = createClient(CalendarService, transport);

export function entriesQuery(organizationId: string, days: string[], mine: boolean) {
  const [first = "", last = ""] = [days[0], days.at(-1)];
  // An all-day event keeps its days in every zone, and zones lie up to 26 hours apart.
  const range = { from: timestampFromMs(startOf(addDays(first, -1))), to: timestampFromMs(startOf(addDays(last, 2))) };
  return queryOptions({
    queryKey: workKey(organizationId, WorkKind.EVENT, "list", first, last, mine),
    queryFn: () =>
      listAll(
        (page) => calendarApi.listOccurrences({ ...page, ...range, mine }),
        (page) => entriesOf(page),
        organizationId,
      ),
  });
}

export const eventQuery = (organizationId: string, eventId: string) =>
  queryOptions({
    queryKey: workKey(organizationId, WorkKind.EVENT, eventId),
    async queryFn() {
      const { event } = await calendarApi.getEvent({ organizationId, eventId });
      if (!event?.details) throw new Error("the server gave no event");
      return { event, details: event.details };
    },
  });

/** Saves one event, or all that the person sees, as an iCalendar file. */
export async function download(organizationId: string, name: string, eventId = "") {
  const { icalendar } = await calendarApi.exportCalendar({ organizationId, eventId });
  const href = URL.createObjectURL(new Blob([icalendar], { type: "text/calendar" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.ics` }).click();
  URL.revokeObjectURL(href);
}
