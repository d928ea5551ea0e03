import clsx from "clsx";
import type { ComponentProps, KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import { Link } from "wouter";
import { useWorkspace } from "@/data/workspace";
import { EventResponse } from "@/gen/holdfast/v1/calendar_pb";
import { formatTime } from "@/lib/format";
import { addDays } from "@/work/days";
import { dayFormat } from "@/work/words";
import { type Entry, isLong } from "./entries";

/** What the month, the week and the agenda all need. */
export interface View {
  /** The chosen day. */
  day: string;
  now: number;
  entries: Entry[];
  openKey?: string;
  hrefOf: (entry: Entry) => string;
  /** Chooses a day, or lists one beside the grid. */
  go: (change: { day: string } | { list: string }) => void;
}

export const fullDay = dayFormat({ dateStyle: "full" });

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** "9:00 – 9:30 AM" */
export function sayHours(entry: Entry): string {
  if (entry.details.allDay) return "All day";
  const { startMs, endMs } = entry;
  // Across midnight, a range would spell out both dates.
  return new Date(startMs).getDate() === new Date(endMs).getDate() && !isLong(entry)
    ? clock.formatRange(startMs, endMs)
    : `${formatTime(startMs)} – ${formatTime(endMs)}`;
}

/** Filled when it is on, outlined while it waits for the person's answer, and struck through when it is off. */
export function EntryLink({
  entry,
  view,
  className,
  ...rest
}: { entry: Entry; view: View } & Pick<ComponentProps<"a">, "className" | "style" | "children">) {
  const { userId } = useWorkspace();
  const { event, details, cancelled } = entry;
  const response = event.responses[userId];
  const off = (cancelled && "cancelled") || (response === EventResponse.NO && "declined");
  const unanswered = !off && !response && details.userIds.includes(userId);
  return (
    <Link
      href={view.hrefOf(entry)}
      aria-label={[details.title, sayHours(entry), off, unanswered && "not answered"].filter(Boolean).join(", ")}
      title={`${details.title}, ${sayHours(entry)}`}
      aria-current={entry.key === view.openKey || undefined}
      className={clsx(
        "overflow-hidden rounded-md border outline-offset-1 aria-[current]:border-accent aria-[current]:bg-accent aria-[current]:text-white",
        off && "border-line bg-sunken text-muted line-through",
        unanswered && "border-dashed border-link/60 bg-surface text-link hover:bg-accent-soft",
        !off && !unanswered && "border-link/15 bg-accent-soft text-link hover:border-link/60",
        className,
      )}
      {...rest}
    />
  );
}

export function EntryLine({ entry, view, day }: { entry: Entry; view: View; day: string }) {
  return (
    <EntryLink entry={entry} view={view} className="relative flex h-6 shrink-0 items-center gap-1 px-1.5 text-xs">
      {!entry.details.allDay && entry.firstDay === day && (
        <span className="shrink-0 tabular-nums @max-3xl:hidden">
          {formatTime(entry.startMs).replace(/:00(?=\s)/, "")}
        </span>
      )}
      <bdi className="truncate font-medium">{entry.details.title}</bdi>
    </EntryLink>
  );
}

const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

/** A day's number. The chosen one is the stop for Tab, and the arrow keys choose another. */
export function DayButton({
  day,
  view,
  today,
  marked,
  ...rest
}: { day: string; view: View; today: boolean; marked?: boolean } & ComponentProps<"button">) {
  function onKeyDown(event: KeyboardEvent) {
    const step = steps[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const next = addDays(day, step);
    flushSync(() => view.go({ day: next }));
    document.querySelector<HTMLElement>(`[data-day="${next}"]`)?.focus();
  }
  return (
    <button
      type="button"
      data-day={day}
      tabIndex={day === view.day ? 0 : -1}
      aria-current={today ? "date" : undefined}
      onKeyDown={onKeyDown}
      {...rest}
      className={clsx(
        "grid shrink-0 place-items-center rounded-full font-medium outline-offset-1 tabular-nums",
        today ? "bg-accent text-white" : marked ? "bg-active" : "hover:bg-hover",
        rest.className,
      )}
    >
      {Number(day.slice(8))}
    </button>
  );
}
