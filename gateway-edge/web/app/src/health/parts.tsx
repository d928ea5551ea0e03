import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { explain } from "@/api/errors";
import { readAgain } from "@/data/cache";
import { useWorkspace } from "@/data/workspace";
import { IconButton } from "@/ui/Button";
import { Note } from "@/ui/Note";
import { Segments } from "@/ui/Segments";
import { keys } from "./pushes";

/** By their hours. */
const periods = { "24": "24 hours", "168": "7 days", "720": "30 days" };

export type Period = keyof typeof periods;

export interface PeriodProps {
  period: Period;
  onPeriod: (period: Period) => void;
}

export function PeriodChoice({ period, onPeriod }: PeriodProps) {
  return <Segments label="Period" options={periods} value={period} onChange={onPeriod} />;
}

/** What scrolls under the page's header. Its parts are laid out by its width, which the sidebar narrows. */
export function Sheet({ children }: { children: ReactNode }) {
  return (
    <div className="@container relative flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div className="mx-auto flex w-full max-w-4xl flex-1 flex-col gap-8 px-4 py-6 md:p-8">{children}</div>
    </div>
  );
}

export function Heading({ title, detail, children }: { title: string; detail?: ReactNode; children?: ReactNode }) {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <div className="min-w-0">
        <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
        {detail && <p className="mt-0.5 text-muted wrap-anywhere">{detail}</p>}
      </div>
      {children}
    </div>
  );
}

export function Refresh() {
  const { organizationId } = useWorkspace();
  const [busy, setBusy] = useState(false);
  function refresh() {
    setBusy(true);
    void readAgain(keys.health(organizationId)).then(() => setBusy(false));
  }
  return <IconButton icon={RefreshCw} label="Refresh" className={clsx(busy && "*:animate-spin")} onClick={refresh} />;
}

/** Old figures must not pass for current ones. */
export function Outdated({ query }: { query: UseQueryResult }) {
  return query.isRefetchError && <Note tone="warn">This may be out of date. {explain(query.error)}</Note>;
}

export function Fact({ name, className, children }: { name: string; className?: string; children: ReactNode }) {
  return (
    <div className={clsx("min-w-0", className)}>
      <dt className="text-xs text-muted">{name}</dt>
      <dd className="mt-0.5 font-medium tabular-nums">{children}</dd>
    </div>
  );
}

export function Missing({ words = "None" }: { words?: string }) {
  return (
    <span className="font-normal text-muted">
      <span aria-hidden>–</span>
      <span className="sr-only">{words}</span>
    </span>
  );
}

/** Its content is made only once it is opened. */
export function Disclosure({ summary, children }: { summary: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex w-fit items-center gap-1 rounded-sm py-0.5 text-[0.8125rem] text-muted outline-offset-2 hover:text-ink pointer-coarse:py-2">
        <ChevronRight className={clsx("-ml-1 size-3.5", open && "rotate-90")} />
        {summary}
      </summary>
      {open && <div className="pt-2">{children}</div>}
    </details>
  );
}

/** The first cell of each row names it. */
export function Table({ label, columns, rows }: { label: string; columns: string[]; rows: string[][] }) {
  const cell = "py-1.5 pl-3 text-right first:pl-0 first:text-left";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className="overflow-x-auto outline-offset-2">
      <table className="w-full text-[0.8125rem] whitespace-nowrap tabular-nums">
        <thead className="text-xs text-muted">
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" className={clsx(cell, "font-normal")}>
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...values], row) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: rows hold no state, and two can be alike
            <tr key={row} className="border-t">
              <th scope="row" className={clsx(cell, "font-normal text-soft")}>
                {name}
              </th>
              {values.map((value, index) => (
                <td key={columns[index + 1]} className={cell}>
                  {value}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
