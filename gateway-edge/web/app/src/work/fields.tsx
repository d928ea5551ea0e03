import { Globe, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Conversation } from "@/api/types";
import { isChannel, useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { Select } from "@/ui/Field";
import { placeName } from "./places";
import { ownZone, sayReminder, zoneName } from "./words";

/** Holds what a form's fields show, and takes changes to some of them. */
export function useFields<Fields>(initial: () => Fields) {
  const [first] = useState(initial);
  const [fields, setFields] = useState(first);
  return [fields, (change: Partial<Fields>) => setFields((now) => ({ ...now, ...change })), first] as const;
}

/** Two fields, side by side where there is room. */
export function Pair({ children }: { children: ReactNode }) {
  return <div className="grid gap-4 *:min-w-0 *:only:col-span-full sm:grid-cols-2">{children}</div>;
}

export function ZoneSelect({ value, onChange }: { value: string; onChange: (zone: string) => void }) {
  const [zones] = useState(() => [...new Set([ownZone, value, "UTC", ...Intl.supportedValuesOf("timeZone")])]);
  return (
    <span className="flex min-w-0 items-center gap-1 text-muted">
      <Globe className="size-3.5" />
      <select
        aria-label="Time zone"
        className="input h-7 w-auto min-w-0 truncate border-transparent bg-transparent pl-1 text-muted field-sizing-content hover:bg-hover [&_option]:bg-raised"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      >
        {zones.map((zone) => (
          <option key={zone} value={zone}>
            {zoneName(zone)}
          </option>
        ))}
      </select>
    </span>
  );
}

export function Chips({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="mt-2 flex flex-wrap gap-1.5 empty:hidden">
      {children}
    </ul>
  );
}

export function Chip({ name, picture, onRemove }: { name: string; picture?: ReactNode; onRemove: () => void }) {
  return (
    <li className="flex h-7 max-w-full items-center gap-1.5 rounded-lg bg-hover pl-2 pointer-coarse:h-9">
      {picture}
      <bdi className="truncate">{name}</bdi>
      <button
        type="button"
        aria-label={`Remove ${name}`}
        className="-ml-1 h-full rounded-lg px-1.5 text-muted hover:text-ink"
        onClick={({ currentTarget }) => {
          currentTarget.closest("div")?.querySelector<HTMLElement>("input, select")?.focus();
          onRemove();
        }}
      >
        <X className="size-3.5" />
      </button>
    </li>
  );
}

const remindersMax = 5;
const usualReminders = [0, 5, 10, 15, 30, 60, 120, 240, 1440, 2880, 10_080, 20_160, 40_320];

interface RemindersProps {
  value: number[];
  disabled?: boolean;
  onChange: (minutes: number[]) => void;
}

export function Reminders({ value, disabled, onChange }: RemindersProps) {
  const full = value.length >= remindersMax;
  return (
    <div>
      <Select
        label="Reminders"
        value=""
        disabled={disabled}
        onChange={({ target }) => onChange([...value, Number(target.value)].sort((a, b) => a - b))}
      >
        <option value="">{full ? "Five is the most" : "Add a reminder…"}</option>
        {usualReminders
          .filter((minutes) => !full && !value.includes(minutes))
          .map((minutes) => (
            <option key={minutes} value={minutes}>
              {sayReminder(minutes)}
            </option>
          ))}
      </Select>
      <Chips label="Chosen">
        {value.map((minutes) => (
          <Chip
            key={minutes}
            name={sayReminder(minutes)}
            onRemove={() => onChange(value.filter((other) => other !== minutes))}
          />
        ))}
      </Chips>
    </div>
  );
}

export function Options({ label, options }: { label: string; options: { id: string; name: string }[] }) {
  if (options.length === 0) return null;
  return (
    <optgroup label={label}>
      {options.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </optgroup>
  );
}

/** The channels in which the person may post. */
export function ChannelOptions() {
  const workspace = useWorkspace();
  const open = (channel: Conversation) =>
    isChannel(channel) && !channel.archived && workspace.role >= channel.postingRole;
  const options = useConversations()
    .filter(open)
    .sort((a, b) => a.projectId.localeCompare(b.projectId) || a.name.localeCompare(b.name))
    .map((channel) => ({ id: channel.id, name: placeName(channel, workspace) }));
  return <Options label="Channels" options={options} />;
}
