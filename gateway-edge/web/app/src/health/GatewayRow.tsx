import clsx from "clsx";
import { Server } from "lucide-react";
import { Link } from "wouter";
import { useName, useWorkspace } from "@/data/workspace";
import { type GatewayHealth, HealthState, type WaitingMessage } from "@/gen/holdfast/v1/health_pb";
import { count, formatExact, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Badge } from "@/ui/Badge";
import { formatAge, formatMemory, namesOf } from "./format";
import { Problem } from "./Problem";
import { Fact, Missing } from "./parts";
import { standingOf } from "./states";
import { UptimeStrip } from "./UptimeStrip";

interface Props {
  gateway: GatewayHealth;
  readAt: number;
  now: number;
}

export function GatewayRow({ gateway, readAt, now }: Props) {
  const { name, load, queueDepth, oldestWaiting, uptime } = gateway;
  const { label, tone } = standingOf(gateway);
  // A Gateway that is heard may have worked off its queue since it was read.
  const stuck = gateway.state === HealthState.OFFLINE && !gateway.recoveryPending;
  return (
    <li className="space-y-4 p-4">
      <div className="flex items-start gap-3">
        <span className="mt-0.5 grid size-8 shrink-0 place-items-center rounded-lg border bg-sunken text-muted">
          <Server />
        </span>
        <div className="min-w-0 flex-1">
          <div className="flex items-start gap-1.5">
            <h3 className="min-w-0 flex-1 font-semibold wrap-anywhere">{name}</h3>
            {load?.heavy && <Badge tone="warn">Heavy load</Badge>}
            <Badge tone={tone}>{label}</Badge>
          </div>
          <p className="text-[0.8125rem] text-muted wrap-anywhere">
            {[`Run by ${useName(gateway.ownerId)}`, ...namesOf(gateway.versions)].join(" · ")}
          </p>
        </div>
      </div>
      <Problem gateway={gateway} now={now} />
      {uptime && <UptimeStrip uptime={uptime} now={now} />}
      <dl className="grid grid-cols-3 gap-x-5 gap-y-3 @2xl:grid-cols-6">
        <Gauge name="CPU" percent={load?.cpuPercent} highAbove={90} />
        <Gauge
          name="Memory"
          percent={load?.memoryPercent}
          highAbove={85}
          of={load?.memoryTotalBytes ? formatMemory(load.memoryTotalBytes) : undefined}
        />
        <Gauge
          name="Disk used"
          percent={load?.diskFreePercent === undefined ? undefined : 100 - load.diskFreePercent}
          highAbove={90}
        />
        <Fact name="Queue">
          {queueDepth > 0 ? count(queueDepth, "message") : <span className="font-normal text-muted">Empty</span>}
        </Fact>
        <Fact name="Oldest waiting" className="col-span-2">
          {oldestWaiting ? <Oldest waiting={oldestWaiting} now={stuck ? now : readAt} /> : <Missing />}
        </Fact>
      </dl>
    </li>
  );
}

interface GaugeProps {
  name: string;
  percent?: number;
  highAbove: number;
  of?: string;
}

function Gauge({ name, percent, highAbove, of }: GaugeProps) {
  if (percent === undefined)
    return (
      <Fact name={name}>
        <Missing words="Not reported" />
      </Fact>
    );
  const high = percent > highAbove;
  return (
    <Fact name={name}>
      <span className={clsx(high && "text-warn")}>{percent}%</span>
      {of && <span className="text-xs font-normal text-muted"> of {of}</span>}
      <div className="mt-1 h-1 overflow-hidden rounded-full bg-active">
        <div className={clsx("h-full", high ? "bg-warn" : "bg-muted")} style={{ width: `${percent}%` }} />
      </div>
    </Fact>
  );
}

function Oldest({ waiting, now }: { waiting: WaitingMessage; now: number }) {
  const { organizationId } = useWorkspace();
  const { since, agentId, conversationId, messageId } = waiting;
  const words = `${formatAge(now - msOf(since))}, for ${useName(agentId)}`;
  return (
    <span title={`Since ${formatExact(msOf(since))}`} className="wrap-anywhere">
      {messageId ? (
        <Link href={paths.conversation(organizationId, conversationId, { message: messageId })} className="link">
          {words}
        </Link>
      ) : (
        words
      )}
    </span>
  );
}
