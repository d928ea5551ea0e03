import clsx from "clsx";
import { useName } from "@/data/workspace";
import { CloseReason, type Incident, type Uptime } from "@/gen/holdfast/v1/health_pb";
import { count, formatMoment, formatRecent, msOf } from "@/lib/format";
import { formatAge, formatChange, formatShare } from "./format";
import { Disclosure } from "./parts";
import { uptimeAt } from "./uptime";

const diamond = "size-2 rotate-45 rounded-[1px] bg-ink";

function describe({ startedAt, closedAt, closeReason }: Incident, now: number): string {
  const length = formatAge((closedAt ? msOf(closedAt) : now) - msOf(startedAt));
  if (!closedAt) return `Offline for ${length} so far`;
  return `Offline for ${length}${closeReason === CloseReason.ORGANIZATION_ARCHIVED ? ", until the organization was archived" : ""}`;
}

/** Up to seven days from left to right, with each incident and version change in its place. */
export function UptimeStrip({ uptime, now }: { uptime: Uptime; now: number }) {
  const { incidents, versionChanges } = uptime;
  const { from, to, share, place } = uptimeAt(uptime, now);
  const marks = [
    incidents.length > 0 && count(incidents.length, "incident"),
    versionChanges.length > 0 && count(versionChanges.length, "version change"),
  ]
    .filter(Boolean)
    .join(", ");
  return (
    <div>
      <div
        role="img"
        aria-label={`Uptime since ${formatMoment(from)}: ${marks || "no incident"}`}
        className={clsx("relative", versionChanges.length > 0 && "pt-3")}
      >
        <div className="relative h-5 overflow-hidden rounded-md bg-link/30">
          {incidents.map((incident) => {
            const start = place(msOf(incident.startedAt));
            const end = incident.closedAt ? place(msOf(incident.closedAt)) : 100;
            return (
              <span
                key={incident.id}
                title={`${formatRecent(msOf(incident.startedAt))}: ${describe(incident, to)}`}
                className="absolute inset-y-0 min-w-1 bg-danger-solid ring-1 ring-surface"
                style={{ left: `min(${start}%, 100% - 0.25rem)`, width: `${end - start}%` }}
              />
            );
          })}
        </div>
        {versionChanges.map((change) => (
          <span
            key={msOf(change.at)}
            title={`${formatRecent(msOf(change.at))}: ${formatChange(change)}`}
            className="absolute inset-y-0 flex -translate-x-1/2 flex-col items-center"
            style={{ left: `${place(msOf(change.at))}%` }}
          >
            <span className={diamond} />
            <span className="w-px flex-1 bg-ink" />
          </span>
        ))}
      </div>
      <div className="mt-1.5 grid grid-cols-[1fr_auto_1fr] gap-3 text-xs text-muted">
        <span>{formatAge(to - from)} ago</span>
        <span className="font-medium text-ink tabular-nums">{formatShare(share)} uptime</span>
        <span className="text-right">Now</span>
      </div>
      {marks && (
        <div className="mt-1.5">
          <Disclosure summary={marks}>
            <History uptime={uptime} now={to} />
          </Disclosure>
        </div>
      )}
    </div>
  );
}

function History({ uptime, now }: { uptime: Uptime; now: number }) {
  const entries = [
    ...uptime.incidents.map((incident) => ({
      at: msOf(incident.startedAt),
      key: incident.id,
      mark: "size-2 rounded-xs bg-danger-solid",
      words: <IncidentWords incident={incident} now={now} />,
    })),
    ...uptime.versionChanges.map((change) => ({
      at: msOf(change.at),
      key: msOf(change.at),
      mark: diamond,
      words: formatChange(change),
    })),
  ].sort((a, b) => b.at - a.at);
  return (
    <ol aria-label="History" className="divide-y rounded-lg border bg-sunken px-3 text-[0.8125rem]">
      {entries.map(({ at, key, mark, words }) => (
        <li key={key} className="flex gap-2.5 py-2">
          <span className={clsx("mt-1.5 shrink-0", mark)} />
          <div className="flex min-w-0 flex-1 justify-between gap-x-4 @max-xl:flex-col">
            <p className="wrap-anywhere">{words}</p>
            <p className="shrink-0 text-muted tabular-nums">{formatRecent(at)}</p>
          </div>
        </li>
      ))}
    </ol>
  );
}

function IncidentWords({ incident, now }: { incident: Incident; now: number }) {
  const seenBy = useName(incident.acknowledgedById);
  return (
    <>
      {describe(incident, now)}
      <span className="text-muted">
        {incident.afterUpdate && " · After an update"}
        {seenBy && ` · Acknowledged by ${seenBy}`}
      </span>
    </>
  );
}
