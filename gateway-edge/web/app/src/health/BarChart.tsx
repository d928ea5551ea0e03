import clsx from "clsx";
import { type KeyboardEvent, type PointerEvent, useState } from "react";

export interface Bar {
  /** The span of time that it covers, and the short form of its start for the axis. */
  span: string;
  tick: string;
  /** From the bottom up. */
  parts: { color: string; value: number }[];
  /** Its figures in words. A bar with nothing to say has none. */
  readings: { name: string; value: string; color?: string }[];
}

interface Props {
  label: string;
  bars: Bar[];
  /** What a bar without readings says. */
  nothing: string;
  topOf: (tallest: number) => number;
  format: (value: number) => string;
}

const heightOf = ({ parts }: Bar) => parts.reduce((sum, { value }) => sum + value, 0);

export function Swatch({ color }: { color: string }) {
  return <span className="size-2 shrink-0 rounded-xs forced-color-adjust-none" style={{ background: color }} />;
}

/** Stacked bars over time. To the keyboard and to screen readers it is a slider, which reads out one bar at a time. */
export function BarChart({ label, bars, nothing, topOf, format }: Props) {
  const [pointed, setPointed] = useState<number>();
  const last = bars.length - 1;
  const index = Math.min(pointed ?? last, last);
  const bar = bars[index];
  if (!bar) return null;
  const top = topOf(Math.max(...bars.map(heightOf)));
  const pointTo = (wanted: number) => setPointed(Math.min(Math.max(wanted, 0), last));

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") return setPointed(undefined);
    const [before, after] = [index - 1, index + 1];
    const targets = { ArrowLeft: before, ArrowDown: before, ArrowRight: after, ArrowUp: after, Home: 0, End: last };
    const target: number | undefined = targets[event.key as keyof typeof targets];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pointTo(target);
  }

  function onPointer({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    pointTo(Math.floor(((clientX - left) / width) * bars.length));
  }

  return (
    <div className="grid grid-cols-[2.75rem_1fr] gap-x-3 gap-y-2 pt-2 text-xs text-muted tabular-nums">
      <div aria-hidden className="-my-2 flex flex-col justify-between text-right whitespace-nowrap">
        <span>{format(top)}</span>
        <span>{format(top / 2)}</span>
        <span>0</span>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${bar.span}: ${bar.readings.map(({ name, value }) => `${name} ${value}`).join(", ") || nothing}`}
        className="relative flex h-32 min-w-0 touch-pan-y border-y border-b-edge outline-offset-4"
        onKeyDown={onKeyDown}
        onPointerDown={onPointer}
        onPointerMove={onPointer}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
        onFocus={() => setPointed(index)}
        onBlur={() => setPointed(undefined)}
      >
        <div className="absolute inset-x-0 top-1/2 border-t" />
        {bars.map((each, place) => (
          <div
            key={each.span}
            className={clsx("relative flex min-w-0 flex-1 items-end justify-center", place === pointed && "bg-hover")}
          >
            {heightOf(each) > 0 && (
              <div
                className="flex min-h-0.5 w-2/3 flex-col-reverse gap-px overflow-hidden rounded-t-[3px] forced-color-adjust-none"
                style={{ height: `${(heightOf(each) / top) * 100}%` }}
              >
                {each.parts
                  .filter(({ value }) => value > 0)
                  .map(({ color, value }) => (
                    <div key={color} style={{ background: color, flexGrow: (value / heightOf(each)) * 100 }} />
                  ))}
              </div>
            )}
          </div>
        ))}
        {pointed !== undefined && (
          <Readout bar={bar} nothing={nothing} start={index / bars.length} end={(index + 1) / bars.length} />
        )}
      </div>
      <div aria-hidden className="col-start-2 flex justify-between">
        <span>{bars[0]?.tick}</span>
        <span>{bars[Math.floor(bars.length / 2)]?.tick}</span>
        <span>Now</span>
      </div>
    </div>
  );
}

/** It stands beside its bar, on the side that has more room. */
function Readout({ bar, nothing, start, end }: { bar: Bar; nothing: string; start: number; end: number }) {
  const beside = (part: number) => `min(${part * 100}% + 0.5rem, 100% - 12rem)`;
  return (
    <div
      className="floating pointer-events-none absolute top-1 z-10 w-48 space-y-1 rounded-lg px-2.5 py-2"
      style={start < 0.5 ? { left: beside(end) } : { right: beside(1 - start) }}
    >
      <p className="font-medium text-ink">{bar.span}</p>
      {bar.readings.length === 0 && <p>{nothing}</p>}
      {bar.readings.map(({ name, value, color }) => (
        <p key={name} className="flex items-center gap-1.5">
          <Swatch color={color ?? "transparent"} />
          <span className="flex-1">{name}</span>
          <span className="font-medium text-ink">{value}</span>
        </p>
      ))}
    </div>
  );
}
