import clsx from "clsx";
import { useLayoutEffect, useRef, useState } from "react";
import { dialogs } from "@/shell/dialogs";
import { dayOf, sameMonth, weekdayOf, weeksOfMonth } from "@/work/days";
import { sayWeekday } from "@/work/repeat";
import { entriesOn } from "./entries";
import { DayButton, EntryLine, fullDay, type View } from "./view";

const linesMin = 3;

/** How many lines fit into a day of the grid, under its number. */
function useLinesMax(weeks: number) {
  const grid = useRef<HTMLOListElement>(null);
  const [heightRem, setHeightRem] = useState(0);
  useLayoutEffect(() => {
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    const observer = new ResizeObserver(([seen]) => setHeightRem((seen?.contentRect.height ?? 0) / rem));
    if (grid.current) observer.observe(grid.current);
    return () => observer.disconnect();
  }, []);
  const [numberRem, lineRem] = [2, 1.625];
  return [grid, Math.max(Math.floor((heightRem / weeks - numberRem) / lineRem), linesMin)] as const;
}

export function Month({ view }: { view: View }) {
  const weeks = weeksOfMonth(view.day);
  const [grid, linesMax] = useLinesMax(weeks.length);
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div aria-hidden className="grid grid-cols-7 text-xs font-medium text-muted">
        {weeks[0]?.map((day) => (
          <span key={day} className="px-2.5 py-1.5">
            {sayWeekday(weekdayOf(day), "short")}
          </span>
        ))}
      </div>
      <ol ref={grid} aria-label="Month" className="grid min-h-0 flex-1 auto-rows-[minmax(7rem,1fr)] grid-cols-7">
        {weeks.flat().map((day) => (
          <Day key={day} day={day} view={view} linesMax={linesMax} />
        ))}
      </ol>
    </div>
  );
}

function Day({ day, view, linesMax }: { day: string; view: View; linesMax: number }) {
  const entries = entriesOn(day, view.entries);
  const shown = entries.length > linesMax ? entries.slice(0, linesMax - 1) : entries;
  const open = entries.find(({ key }) => key === view.openKey);
  if (open && !shown.includes(open)) shown[shown.length - 1] = open;
  return (
    <li
      aria-label={fullDay(day)}
      className={clsx(
        "relative flex min-w-0 flex-col gap-0.5 border-t p-1 not-nth-[7n]:border-r",
        !sameMonth(day, view.day) && "bg-sunken text-muted",
      )}
    >
      <DayButton
        day={day}
        view={view}
        today={day === dayOf(view.now)}
        aria-label={`New event on ${fullDay(day)}`}
        className="size-6 text-xs after:absolute after:inset-0"
        onClick={() => dialogs.event({ start: day })}
      />
      {shown.map((entry) => (
        <EntryLine key={entry.key} entry={entry} view={view} day={day} />
      ))}
      {shown.length < entries.length && (
        <button
          type="button"
          className="relative h-6 shrink-0 truncate rounded-md px-1.5 text-left text-xs font-medium text-muted hover:bg-hover"
          onClick={() => view.go({ list: day })}
        >
          {entries.length - shown.length} more
        </button>
      )}
    </li>
  );
}
