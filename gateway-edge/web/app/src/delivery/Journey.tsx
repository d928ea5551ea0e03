import clsx from "clsx";
import { Anchor, Bot, Server } from "lucide-react";
import { Link } from "wouter";
import { type DeliveryTrace, StepKind } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { formatDuration, formatExact, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import type { Tone } from "@/ui/Badge";
import { closeDialog } from "@/ui/Dialog";
import { Place, type Station, stationsOf } from "./timeline";

const inks: Record<Tone, string> = {
  neutral: "text-muted",
  good: "text-link",
  warn: "text-warn",
  danger: "text-danger",
};
const heads = [
  { icon: Anchor, label: "Holdfast" },
  { icon: Server, label: "Gateway" },
  { icon: Bot, label: "Agent" },
];
const across = (place: Place) => `${(place * 2 + 1) * (100 / 6)}%`;
const pictureWidth = "w-36 shrink-0 sm:w-52";

/** Draws a delivery's way from the server to its agent and back, a step to a row. */
export function Journey({ trace, conversationId }: { trace: DeliveryTrace; conversationId: string }) {
  const stations = stationsOf(trace);
  return (
    <div className="px-2 py-3 sm:px-3">
      <div aria-hidden className={clsx("grid grid-cols-3 pb-1 text-[0.625rem] text-muted sm:text-xs", pictureWidth)}>
        {heads.map(({ icon: Icon, label }) => (
          <span key={label} className="flex flex-col items-center gap-0.5">
            <Icon />
            {label}
          </span>
        ))}
      </div>
      <ol>
        {stations.map((station) => (
          <li key={station.number} className="flex gap-2">
            <div className={clsx("relative", pictureWidth)}>
              <Stretch station={station} last={station === stations.at(-1)} />
            </div>
            <div className="flex min-w-0 flex-1 gap-x-3 py-2 pr-1 max-sm:flex-col">
              <p className={clsx("flex-1 wrap-anywhere", station.tone === "danger" && "text-danger")}>
                <Description station={station} conversationId={conversationId} />
              </p>
              <time
                title={formatExact(msOf(station.step.at))}
                className="shrink-0 text-xs leading-5 text-muted tabular-nums"
              >
                +{formatDuration(station.elapsedMs)}
              </time>
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}

/** One row of the picture: the path comes down from the last step, crosses over, and goes on down. */
function Stretch({ station: { place, from, tone }, last }: { station: Station; last: boolean }) {
  const y = 18;
  return (
    <svg aria-hidden className="absolute inset-0 size-full overflow-visible" role="presentation">
      {[Place.Server, Place.Gateway, Place.Agent].map((rail) => (
        <line key={rail} x1={across(rail)} x2={across(rail)} y2="100%" strokeDasharray="2 4" className="stroke-edge" />
      ))}
      <g strokeWidth={2} strokeLinecap="round" className="stroke-edge">
        {from !== undefined && <line x1={across(from)} x2={across(from)} y2={y} />}
        {from !== undefined && <line x1={across(from)} x2={across(place)} y1={y} y2={y} />}
        {!last && <line x1={across(place)} x2={across(place)} y1={y} y2="100%" />}
      </g>
      <g className={clsx("fill-current", inks[tone])}>
        {last && <circle cx={across(place)} cy={y} r={10} opacity={0.2} />}
        <circle cx={across(place)} cy={y} r={5} />
      </g>
    </svg>
  );
}

function Description({ station: { step }, conversationId }: { station: Station; conversationId: string }) {
  const { organizationId } = useWorkspace();
  if (step.kind !== StepKind.QUEUED || !step.messageId) {
    return step.repeats > 0 ? `${step.description} (${step.repeats + 1} times)` : step.description;
  }
  return (
    <>
      Queued behind{" "}
      <Link
        href={paths.conversation(organizationId, conversationId, { message: step.messageId })}
        onClick={closeDialog}
        className="link underline"
      >
        an earlier message
      </Link>
      .
    </>
  );
}
