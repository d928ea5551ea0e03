import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, LoaderCircle } from "lucide-react";
import { useSyncExternalStore } from "react";
import { useParams, useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { dialogs } from "@/shell/dialogs";
import { PageHeader } from "@/shell/PageHeader";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { Menu } from "@/ui/Menu";
import { Segments } from "@/ui/Segments";
import { Failure } from "@/ui/states";
import { attempt } from "@/ui/toast";
import { addDays, addMonths, dayOf, isDay, startOf, weekOf, weeksOfMonth } from "@/work/days";
import { useNow, usePageKeys } from "@/work/hooks";
import { NewButton, Split, ZoneNote } from "@/work/layout";
import { Agenda } from "./Agenda";
import { DayPanel } from "./DayPanel";
import { EventPanel } from "./EventPanel";
import type { Entry } from "./entries";
import { Month } from "./Month";
import { download, entriesQuery } from "./queries";
import type { View } from "./view";
import { Week } from "./Week";

const phone = matchMedia("(width < 40rem)");

function onPhoneChange(notify: () => void) {
  phone.addEventListener("change", notify);
  return () => phone.removeEventListener("change", notify);
}

const monthName = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric" });
const weekName = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** The occurrence that an address means: by its start or, once the event has moved, the nearest from that day on. */
function find(entries: Entry[], eventId: string | undefined, startMs: number, day: string) {
  const own = entries.filter(({ event }) => event.id === eventId);
  return own.find((entry) => entry.startMs === startMs) ?? own.find(({ lastDay }) => lastDay >= day) ?? own.at(-1);
}

export default function CalendarPage() {
  const { organizationId, organization } = useWorkspace();
  const openId = useParams()["*"];
  const [search] = useSearchParams();
  const now = useNow();
  const narrow = useSyncExternalStore(onPhoneChange, () => phone.matches);
  const span = search.get("span") === "week" ? "week" : "month";
  const mine = search.get("whose") === "mine";
  const day = [search.get("day") ?? ""].find(isDay) ?? dayOf(now);
  const days = span === "week" ? weekOf(day) : weeksOfMonth(day).flat();
  const query = useQuery({ ...entriesQuery(organizationId, days, mine), placeholderData: keepPreviousData });
  const entries = query.data ?? [];
  const open = find(entries, openId, Number(search.get("at")), day);

  function hrefWith(change: Record<string, string>, eventId = "") {
    const { at: _at, list: _list, ...kept } = Object.fromEntries(search);
    return paths.page(
      organizationId,
      `calendar${eventId && `/${eventId}`}?${new URLSearchParams({ ...kept, ...change })}`,
    );
  }
  const go = (change: Record<string, string>) => navigate(hrefWith(change), { replace: true });
  const turn = (by: number) => go({ day: span === "week" ? addDays(day, 7 * by) : addMonths(day, by) });
  const create = () => dialogs.event({ start: day });
  const view: View = {
    day,
    now,
    entries,
    openKey: open?.key,
    hrefOf: ({ event, startMs }) => hrefWith({ at: String(startMs) }, event.id),
    go,
  };
  usePageKeys({
    n: create,
    t: () => go({ day: dayOf(now) }),
    m: () => go({ span: "month" }),
    w: () => go({ span: "week" }),
    j: () => turn(1),
    k: () => turn(-1),
  });

  function panel() {
    if (openId) return <EventPanel key={openId} id={openId} occurrence={open} back={hrefWith({})} />;
    const listed = days.find((shown) => shown === search.get("list"));
    return listed && <DayPanel key={listed} day={listed} view={view} query={query} back={hrefWith({})} />;
  }

  function body() {
    if (query.error && !query.data) return <Failure error={query.error} retry={() => void query.refetch()} />;
    if (narrow) return <Agenda view={view} span={span} />;
    return span === "week" ? <Week view={view} /> : <Month view={view} />;
  }

  return (
    <Split panel={panel()}>
      <PageHeader title="Calendar">
        <div className="flex items-center gap-1">
          <Menu
            trigger="Calendar actions"
            groups={[
              [
                { label: "All events", checked: !mine, run: () => go({ whose: "all" }) },
                { label: "Only mine", checked: mine, run: () => go({ whose: "mine" }) },
              ],
              [
                {
                  label: "Export as iCalendar",
                  icon: Download,
                  run: () => attempt(download(organizationId, organization.name)),
                },
              ],
            ]}
          />
          <NewButton label="New event" onClick={create} />
        </div>
      </PageHeader>
      <div className="flex flex-wrap items-center gap-x-1 gap-y-2 border-b px-3 py-2 md:px-5">
        <h2
          aria-live="polite"
          className="flex min-w-0 flex-1 items-center gap-3 text-base font-semibold @max-md:basis-1/2"
        >
          <span className="truncate">
            {span === "week"
              ? weekName.formatRange(startOf(days[0] ?? day), startOf(days[6] ?? day))
              : monthName.format(startOf(day))}
          </span>
          {mine && <Badge>Only mine</Badge>}
          {(query.isPending || query.isPlaceholderData) && (
            <span role="status" aria-label="Loading" className="animate-late text-muted">
              <LoaderCircle className="animate-spin" />
            </span>
          )}
        </h2>
        <span className="mr-3 flex @max-2xl:hidden">
          <ZoneNote />
        </span>
        <IconButton icon={ChevronLeft} label={`Previous ${span}`} onClick={() => turn(-1)} />
        <Button look="quiet" className="px-2" onClick={() => go({ day: dayOf(now) })}>
          Today
        </Button>
        <IconButton icon={ChevronRight} label={`Next ${span}`} onClick={() => turn(1)} />
        <div className="@max-md:w-full @max-md:[&_label]:flex-1 @max-md:[&_label]:text-center @max-md:*:w-full @md:ml-2">
          <Segments
            label="View"
            options={{ month: "Month", week: "Week" }}
            value={span}
            onChange={(span) => go({ span })}
          />
        </div>
      </div>
      {body()}
    </Split>
  );
}
