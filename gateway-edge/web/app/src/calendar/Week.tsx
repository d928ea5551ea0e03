import clsx from "clsx";
import { type MouseEvent, useLayoutEffect, useRef } from "react";
import { dialogs } from "@/shell/dialogs";
import { addMinutes, dayOf, minutesPerDay, weekdayOf, weekOf } from "@/work/days";
import { sayWeekday } from "@/work/repeat";
import { entriesOn, isLong, minuteOf, type Slot, slotsOn } from "./entries";
import { DayButton, EntryLine, EntryLink, fullDay, sayHours, type View } from "./view";

const firstShownHour = 7.75;
const stepMinutes = 30;
const hours = Array.from({ length: 24 }, (_, hour) => hour);
const hourName = new Intl.DateTimeFormat(undefined, { hour: "numeric", timeZone: "UTC" });
const columns = "grid grid-cols-[3.5rem_repeat(7,minmax(0,1fr))]";

const share = (part: number, whole: number) => `${(100 * part) / whole}%`;

export function Week({ view }: { view: View }) {
  const days = weekOf(view.day);
  const scroller = useRef<HTMLDivElement>(null);
  const grid = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, ((grid.current?.clientHeight ?? 0) * firstShownHour) / 24);
  }, []);
  const { openKey } = view;
  useLayoutEffect(() => {
    if (openKey) grid.current?.querySelector("a[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [openKey]);

  return (
    <div ref={scroller} className="min-h-0 flex-1 scroll-py-28 overflow-y-auto">
      <div className={clsx(columns, "sticky top-0 z-20 max-h-48 overflow-y-auto border-b bg-surface")}>
        <span />
        {days.map((day) => (
          <div key={day} className="flex flex-col gap-0.5 border-l p-1">
            <div className="flex items-center justify-center gap-1 py-0.5">
              <span className="text-xs font-medium text-muted">{sayWeekday(weekdayOf(day), "short")}</span>
              <DayButton
                day={day}
                view={view}
                today={day === dayOf(view.now)}
                aria-label={`New event on ${fullDay(day)}`}
                className="size-7"
                onClick={() => dialogs.event({ start: day })}
              />
            </div>
            {entriesOn(day, view.entries)
              .filter(isLong)
              .map((entry) => (
                <EntryLine key={entry.key} entry={entry} view={view} day={day} />
              ))}
          </div>
        ))}
      </div>
      <ol ref={grid} aria-label="Week" className={clsx(columns, "relative h-336")}>
        <li aria-hidden>
          {hours.slice(1).map((hour) => (
            <span key={hour} className="absolute right-0 left-13 border-t" style={{ top: share(hour, 24) }}>
              <span className="absolute right-full -translate-y-1/2 pr-1.5 text-xs whitespace-nowrap text-muted">
                {hourName.format(hour * 3_600_000)}
              </span>
            </span>
          ))}
        </li>
        {days.map((day) => (
          <Hours key={day} day={day} view={view} />
        ))}
      </ol>
    </div>
  );
}

function Hours({ day, view }: { day: string; view: View }) {
  const slots = slotsOn(
    day,
    entriesOn(day, view.entries).filter((entry) => !isLong(entry)),
  );

  function create({ target, currentTarget, nativeEvent }: MouseEvent) {
    if (target !== currentTarget) return;
    const minute = (nativeEvent.offsetY / currentTarget.clientHeight) * minutesPerDay;
    dialogs.event({ start: addMinutes(day, Math.floor(minute / stepMinutes) * stepMinutes) });
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the day's number does this by keyboard
    <li aria-label={fullDay(day)} className="relative cursor-pointer border-l" onClick={create}>
      {day === dayOf(view.now) && (
        <span
          className="pointer-events-none absolute inset-x-0 h-0.5 bg-danger-solid before:absolute before:-top-0.75 before:-left-1 before:size-2 before:rounded-full before:bg-danger-solid"
          style={{ top: share(minuteOf(day, view.now), minutesPerDay) }}
        />
      )}
      {slots.map((slot) => (
        <Block key={slot.entry?.key ?? slot.from} slot={slot} day={day} view={view} />
      ))}
    </li>
  );
}

function Block({ slot, day, view }: { slot: Slot; day: string; view: View }) {
  const { entry, count, from, to, column, columns } = slot;
  const style = {
    top: share(from, minutesPerDay),
    height: `calc(${share(to - from, minutesPerDay)} - 1px)`,
    left: share(column, columns),
    width: `calc(${share(1, columns)} - 3px)`,
  };
  if (!entry) {
    return (
      <button
        type="button"
        aria-label={`${count} more`}
        className="absolute m-px flex justify-center overflow-hidden rounded-md border bg-sunken py-0.5 text-xs font-medium text-muted hover:border-edge"
        style={style}
        onClick={() => view.go({ list: day })}
      >
        +{count}
      </button>
    );
  }
  return (
    <EntryLink
      entry={entry}
      view={view}
      className={clsx("absolute m-px py-0.5 text-xs", columns > 1 ? "px-1" : "px-1.5")}
      style={style}
    >
      <bdi className={clsx("font-medium", to - from < 60 ? "block truncate" : "line-clamp-2 text-ellipsis")}>
        {entry.details.title}
      </bdi>
      {to - from >= 45 && columns === 1 && <span className="block truncate">{sayHours(entry)}</span>}
    </EntryLink>
  );
}
