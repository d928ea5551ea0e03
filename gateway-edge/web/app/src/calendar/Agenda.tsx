import clsx from "clsx";
import { useLayoutEffect, useRef } from "react";
import { count } from "@/lib/format";
import { dayOf, sameMonth, weekdayOf, weekOf, weeksOfMonth } from "@/work/days";
import { ZoneNote } from "@/work/layout";
import { sayWeekday } from "@/work/repeat";
import { sayDay } from "@/work/words";
import { entriesOn } from "./entries";
import { DayButton, EntryLink, fullDay, sayHours, type View } from "./view";

const dotsMax = 3;

/** For a phone: a small month above the chosen day's events, or a week as a list. */
export function Agenda({ view, span }: { view: View; span: "month" | "week" }) {
  const scroller = useRef<HTMLDivElement>(null);
  const shown = view.entries.length > 0 && span === "week" && view.day;
  useLayoutEffect(() => {
    if (shown) scroller.current?.querySelector(`[data-agenda="${shown}"]`)?.scrollIntoView({ block: "nearest" });
  }, [shown]);
  return (
    <div ref={scroller} className="min-h-0 flex-1 scroll-py-3 overflow-y-auto">
      {span === "month" && <SmallMonth view={view} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: an empty week has to scroll by keyboard */}
      <div tabIndex={0} className="space-y-4 p-3">
        {(span === "month" ? [view.day] : weekOf(view.day)).map((day) => (
          <DayList key={day} day={day} view={view} />
        ))}
        <ZoneNote />
      </div>
    </div>
  );
}

function SmallMonth({ view }: { view: View }) {
  const weeks = weeksOfMonth(view.day);
  return (
    <div className="grid grid-cols-7 justify-items-center border-b px-1 pb-1">
      {weeks[0]?.map((day) => (
        <span key={`name ${day}`} aria-hidden className="py-2 text-xs font-medium text-muted">
          {sayWeekday(weekdayOf(day), "short")}
        </span>
      ))}
      {weeks.flat().map((day) => {
        const entries = entriesOn(day, view.entries).filter(({ cancelled }) => !cancelled);
        return (
          <div key={day} className={clsx(!sameMonth(day, view.day) && "text-muted")}>
            <DayButton
              day={day}
              view={view}
              today={day === dayOf(view.now)}
              marked={day === view.day}
              aria-pressed={day === view.day}
              aria-label={`${fullDay(day)}, ${count(entries.length, "event")}`}
              className="size-9"
              onClick={() => view.go({ day })}
            />
            <div className="flex h-2.5 justify-center gap-0.5 pt-0.5">
              {entries.slice(0, dotsMax).map(({ key }) => (
                <span key={key} className="size-1 rounded-full bg-link" />
              ))}
            </div>
          </div>
        );
      })}
    </div>
  );
}

export function DayList({ day, view }: { day: string; view: View }) {
  const entries = entriesOn(day, view.entries);
  return (
    <div data-agenda={day} className="space-y-1.5">
      <div className="flex justify-between px-1 text-xs text-muted">
        <h3 className={clsx("font-medium", day === dayOf(view.now) ? "text-link" : "text-soft")}>{sayDay(day)}</h3>
        {entries.length === 0 && "No events"}
      </div>
      {entries.map((entry) => (
        <EntryLink key={entry.key} entry={entry} view={view} className="block rounded-lg px-3 py-2">
          <bdi className="block truncate font-medium">{entry.details.title}</bdi>
          <span className="block truncate text-[0.8125rem]">
            {[sayHours(entry), entry.details.location].filter(Boolean).join(" · ")}
          </span>
        </EntryLink>
      ))}
    </div>
  );
}
