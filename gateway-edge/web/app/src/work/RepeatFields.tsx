import { Select } from "@/ui/Field";
import { minutesPerDay, weekdayOf } from "./days";
import { type RepeatDraft, sayWeekday, workdays } from "./repeat";

interface Props {
  value: RepeatDraft;
  onChange: (value: RepeatDraft) => void;
}

const kinds: Record<RepeatDraft["kind"], string> = {
  never: "Doesn’t repeat",
  day: "Daily",
  workday: "Every weekday",
  week: "Weekly",
  month: "Monthly",
  interval: "At a fixed interval",
};

export function RepeatSelect({ value, onChange, intervals }: Props & { intervals?: boolean }) {
  return (
    <Select
      label="Repeat"
      value={value.kind}
      onChange={({ target }) => onChange({ ...value, kind: target.value as RepeatDraft["kind"] })}
    >
      {Object.entries(kinds)
        .filter(([kind]) => intervals || kind !== "interval")
        .map(([kind, label]) => (
          <option key={kind} value={kind}>
            {label}
          </option>
        ))}
    </Select>
  );
}

/** The step, the days and the end of a repeat that begins at the local time `start`. */
export function RepeatRule({ value, onChange, start }: Props & { start: string }) {
  const { kind, every, unit, ends, until, count } = value;
  if (kind === "never") return null;
  const set = (change: Partial<RepeatDraft>) => onChange({ ...value, ...change });
  const plural = every === "1" ? "" : "s";
  return (
    <fieldset
      aria-label="How it repeats"
      className="flex min-w-0 flex-wrap items-center gap-x-6 gap-y-3 rounded-xl border bg-sunken p-3"
    >
      {kind !== "workday" && (
        <div className="flex items-center gap-2">
          <label className="flex items-center gap-2">
            Every
            <input
              type="number"
              required
              min={1}
              max={kind === "interval" ? undefined : 99}
              className="input w-18"
              value={every}
              onChange={({ target }) => set({ every: target.value })}
            />
            {kind !== "interval" && kind + plural}
          </label>
          {kind === "interval" && (
            <select
              aria-label="Unit"
              className="input w-auto"
              value={unit}
              onChange={({ target }) => set({ unit: Number(target.value) })}
            >
              <option value={1}>minute{plural}</option>
              <option value={60}>hour{plural}</option>
              <option value={minutesPerDay}>day{plural}</option>
            </select>
          )}
        </div>
      )}
      {(kind === "week" || kind === "workday") && (
        <Weekdays
          chosen={kind === "workday" ? workdays : value.weekdays.length > 0 ? value.weekdays : [weekdayOf(start)]}
          onChange={(weekdays) => set({ kind: "week", every: kind === "week" ? every : "1", weekdays })}
        />
      )}
      {kind === "interval" ? (
        <p className="text-xs text-muted">From 5 minutes to 30 days. It ignores daylight saving.</p>
      ) : (
        <div className="flex items-center gap-2">
          <label className="flex items-center gap-2">
            Ends
            <select
              className="input w-auto"
              value={ends}
              onChange={({ target }) => set({ ends: target.value as RepeatDraft["ends"] })}
            >
              <option value="never">never</option>
              <option value="on">on</option>
              <option value="after">after</option>
            </select>
          </label>
          {ends === "on" && (
            <input
              type="date"
              required
              aria-label="Last day"
              className="input w-auto"
              value={until}
              onChange={({ target }) => set({ until: target.value })}
            />
          )}
          {ends === "after" && (
            <label className="flex items-center gap-2">
              <input
                type="number"
                required
                min={1}
                max={1000}
                className="input w-20"
                value={count}
                onChange={({ target }) => set({ count: target.value })}
              />
              times
            </label>
          )}
        </div>
      )}
      {kind === "month" && Number(start.slice(8, 10)) > 28 && (
        <p className="text-xs text-muted">A shorter month has it on its last day.</p>
      )}
    </fieldset>
  );
}

const week = [1, 2, 3, 4, 5, 6, 7];

function Weekdays({ chosen, onChange }: { chosen: number[]; onChange: (weekdays: number[]) => void }) {
  return (
    <fieldset aria-label="Days of the week" className="flex min-w-0 gap-1 max-sm:w-full">
      {week.map((weekday) => (
        <label
          key={weekday}
          className="relative grid h-9 place-items-center rounded-lg border border-edge bg-surface text-xs font-medium outline-offset-1 outline-link has-checked:border-accent has-checked:bg-accent has-checked:text-white has-focus-visible:outline-2 max-sm:flex-1 sm:w-10"
        >
          <input
            type="checkbox"
            aria-label={sayWeekday(weekday, "long")}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            checked={chosen.includes(weekday)}
            onChange={() => onChange(week.filter((other) => chosen.includes(other) !== (other === weekday)))}
          />
          {sayWeekday(weekday, "short")}
        </label>
      ))}
    </fieldset>
  );
}
