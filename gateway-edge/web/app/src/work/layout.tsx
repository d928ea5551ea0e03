import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { Globe, Plus, SearchX, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { isHidden } from "@/api/errors";
import { isComposing } from "@/lib/keys";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/states";
import { stepThroughRows } from "./hooks";
import { ownZone, zoneName } from "./words";

/** A page with a panel beside it or, on a narrow screen, in its place. */
export function Split({ panel, children }: { panel: ReactNode; children: ReactNode }) {
  return (
    <div className="flex min-h-0 flex-1">
      <div className={clsx("@container flex min-w-0 flex-1 flex-col", panel && "max-lg:hidden")}>{children}</div>
      {panel}
    </div>
  );
}

interface PanelProps<Data> {
  /** What it shows one of: "Task". */
  kind: string;
  /** Where closing it leads. */
  back: string;
  query: UseQueryResult<Data>;
  tools?: (data: Data) => ReactNode;
  children: (data: Data) => ReactNode;
}

export function Panel<Data>({ kind, back, query, tools, children }: PanelProps<Data>) {
  const section = useRef<HTMLElement>(null);
  useEffect(() => section.current?.focus(), []);
  const gone = isHidden(query.error);

  function close() {
    const opener = document.querySelector<HTMLElement>("main a[aria-current=true]");
    navigate(back);
    requestAnimationFrame(() => (opener ?? document.querySelector("main"))?.focus());
  }

  return (
    <section
      ref={section}
      tabIndex={-1}
      aria-label={kind}
      className="flex min-w-0 flex-col outline-none max-lg:flex-1 lg:w-[40%] lg:max-w-lg lg:border-l"
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && !isComposing(event) && close()}
    >
      <div className="flex h-12 shrink-0 items-center gap-0.5 border-b pr-2.5 pl-4 md:pl-5">
        <h2 className="flex-1 font-semibold">{kind}</h2>
        {!gone && query.data && tools?.(query.data)}
        <IconButton icon={X} label={`Close ${kind.toLowerCase()}`} onClick={close} />
      </div>
      {gone ? (
        <Empty icon={SearchX} title={`This ${kind.toLowerCase()} isn’t available`}>
          It may have been deleted, or be in a conversation that you can’t read.
        </Empty>
      ) : (
        <Loaded query={query}>{children}</Loaded>
      )}
    </section>
  );
}

export function PanelBody({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it has to scroll by keyboard
    <div tabIndex={0} className="min-h-0 flex-1 space-y-5 overflow-y-auto p-4 md:p-5">
      {children}
    </div>
  );
}

/** Named values. Those that are empty are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="space-y-2.5">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name} className="flex gap-3">
            <dt className="w-22 shrink-0 text-muted">{name}</dt>
            <dd className="min-w-0 flex-1 wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="space-y-2 border-t pt-4">
      <h3 className="text-xs font-medium text-muted">{title}</h3>
      {children}
    </div>
  );
}

/** One run in a history. */
export function RunLine({ when, badge, children }: { when: string; badge: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex items-start gap-3 py-1.5">
      <div className="min-w-0 flex-1">
        <p className="tabular-nums">{when}</p>
        <p className="text-[0.8125rem] text-muted">{children}</p>
      </div>
      {badge}
    </li>
  );
}

/** The scrolling middle of a page of lists. */
export function Column({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the links inside
    <div className="flex-1 overflow-y-auto" onKeyDown={stepThroughRows}>
      <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-5 px-3 py-4 @xl:p-6">{children}</div>
    </div>
  );
}

export function Rows({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <div>
      <h2 className="mb-2 px-1 text-xs font-medium text-muted">{title}</h2>
      <ul aria-label={title} className="divide-y overflow-hidden rounded-xl border">
        {children}
      </ul>
    </div>
  );
}

interface RowProps {
  href: string;
  open?: boolean;
  picture: ReactNode;
  title: ReactNode;
  detail: ReactNode;
  children?: ReactNode;
}

/** A row that is one link, but for a button in its picture. */
export function Row({ href, open, picture, title, detail, children }: RowProps) {
  return (
    <li
      className={clsx("relative flex min-h-13 items-center gap-3 px-3.5 py-2.5", open ? "bg-hover" : "hover:bg-sunken")}
    >
      {picture}
      <div className="min-w-0 flex-1">
        <Link
          href={href}
          aria-current={open || undefined}
          className="block truncate font-medium outline-none after:absolute after:inset-0 after:rounded-xl after:-outline-offset-2 after:outline-link focus-visible:after:outline-2"
        >
          {title}
        </Link>
        <p className="line-clamp-2 text-[0.8125rem] text-muted wrap-anywhere">{detail}</p>
      </div>
      {children}
    </li>
  );
}

export function NewButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button look="primary" className="ml-1 pl-2 pointer-coarse:h-9" onClick={onClick}>
      <Plus /> {label}
    </Button>
  );
}

export function ZoneNote() {
  return (
    <span className="inline-flex min-w-0 items-center gap-1.5 text-xs text-muted" title="The time zone of this device">
      <Globe className="size-3.5" />
      <span className="truncate">Times in {zoneName(ownZone)}</span>
    </span>
  );
}
