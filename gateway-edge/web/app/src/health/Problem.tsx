import clsx from "clsx";
import { Check, Copy, Wrench } from "lucide-react";
import { useRef, useState } from "react";
import { ConnectorState } from "@/api/types";
import { readAgain } from "@/data/cache";
import { useName, useWorkspace } from "@/data/workspace";
import { type GatewayHealth, HealthState, type Incident, RepairReason } from "@/gen/holdfast/v1/health_pb";
import { formatRecent, msOf } from "@/lib/format";
import { type Tone, tones } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { copy } from "@/ui/Copy";
import { closeDialog, Dialog, openDialog } from "@/ui/Dialog";
import { attempt } from "@/ui/toast";
import { health } from "./client";
import { formatAge, formatChange } from "./format";
import { keys } from "./pushes";

function describe(gateway: GatewayHealth, now: number): [Tone, string, ...string[]] | undefined {
  const { state, connectorState, openIncident: incident, lastSignalAt, repair } = gateway;
  const mend = repair ? [repair.summary] : [];
  const otherMend = repair?.reason === RepairReason.OFFLINE ? [] : mend;
  if (gateway.recoveryPending)
    return ["warn", "It has been heard again.", "One more heartbeat closes the incident.", ...otherMend];
  if (incident) {
    const started = msOf(incident.startedAt);
    const update = incident.afterUpdate ? [`It followed an update: ${formatChange(incident.afterUpdate)}.`] : [];
    const headline = `Offline for ${formatAge(now - started)}, since ${formatRecent(started)}.`;
    return ["danger", headline, "Messages to its agents wait until it is back.", ...update, ...otherMend];
  }
  if (state === HealthState.WARNING) {
    const last = lastSignalAt ? [`The last one came ${formatAge(now - msOf(lastSignalAt))} ago.`] : [];
    return ["warn", "Its heartbeat is late.", ...last, ...otherMend];
  }
  if (repair) return ["warn", repair.summary];
  if (connectorState === ConnectorState.UNPAIRED) return ["neutral", "Its setup code has not been used yet."];
  if (connectorState === ConnectorState.OFFLINE)
    return ["neutral", "It has just disconnected.", "Its state changes if its heartbeat stays away."];
  return state === HealthState.UNKNOWN ? ["neutral", "Waiting for its first heartbeat."] : undefined;
}

/** What is wrong with a Gateway, if anything, and what can be done about it. */
export function Problem({ gateway, now }: { gateway: GatewayHealth; now: number }) {
  const { organizationId, isAdmin } = useWorkspace();
  const panel = useRef<HTMLDivElement>(null);
  const described = describe(gateway, now);
  if (!described) return null;
  const [tone, headline, ...details] = described;
  const { openIncident: incident } = gateway;

  async function acknowledge(incidentId: string) {
    // Its button is about to go.
    panel.current?.focus({ preventScroll: true });
    await health.acknowledgeIncident({ organizationId, incidentId });
    await readAgain(keys.health(organizationId));
  }

  return (
    <div
      ref={panel}
      tabIndex={-1}
      className={clsx("flex flex-wrap items-center gap-x-4 gap-y-2.5 rounded-lg px-3 py-2.5 outline-none", tones[tone])}
    >
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
        <p className="font-medium">{headline}</p>
        <p className="text-[0.8125rem] text-soft">{details.join(" ")}</p>
        {incident?.acknowledgedAt && <Acknowledged incident={incident} />}
      </div>
      <div className="flex flex-wrap gap-2 text-ink empty:hidden">
        {isAdmin && incident && !incident.acknowledgedAt && (
          <Button title="Tells the others that you have seen it" onClick={() => attempt(acknowledge(incident.id))}>
            Acknowledge
          </Button>
        )}
        <RepairButton gateway={gateway} />
      </div>
    </div>
  );
}

function Acknowledged({ incident }: { incident: Incident }) {
  return (
    <p className="mt-1 flex gap-1.5 text-[0.8125rem] text-soft">
      <Check className="mt-0.5 size-3.5" />
      Acknowledged by {useName(incident.acknowledgedById)}, {formatRecent(msOf(incident.acknowledgedAt))}
    </p>
  );
}

function RepairButton({ gateway: { name, repair } }: { gateway: GatewayHealth }) {
  return (
    repair && (
      <Button onClick={() => openDialog(<RepairDialog name={name} text={repair.text} />)}>
        <Wrench className="text-muted" />
        Repair prompt
      </Button>
    )
  );
}

function RepairDialog({ name, text }: { name: string; text: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <Dialog wide title={`Repair ${name}`} description="Give this to an agent on that machine. It holds no secret.">
      <pre className="rounded-lg border bg-sunken p-3 text-[0.8125rem] leading-5 whitespace-pre-wrap wrap-anywhere">
        {text}
      </pre>
      <div className="flex flex-row-reverse gap-2">
        <Button look="primary" aria-live="polite" onClick={() => attempt(copy(text).then(() => setCopied(true)))}>
          {copied ? <Check /> : <Copy />}
          {copied ? "Copied" : "Copy prompt"}
        </Button>
        <Button onClick={closeDialog}>Done</Button>
      </div>
    </Dialog>
  );
}
