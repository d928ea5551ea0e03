import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleAlert, CircleCheck, TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { listAll } from "@/api/client";
import { readAgain } from "@/data/cache";
import { useWorkspace } from "@/data/workspace";
import { type Alert, AlertKind } from "@/gen/holdfast/v1/health_pb";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";
import { tones } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { attempt } from "@/ui/toast";
import { health } from "./client";
import { keys } from "./pushes";

const kinds = {
  [AlertKind.FLEET_OUTAGE]: { rank: 0, tone: tones.danger, Icon: CircleAlert },
  [AlertKind.GATEWAY_OFFLINE]: { rank: 1, tone: tones.danger, Icon: CircleAlert },
  [AlertKind.AGENT_NOT_ANSWERING]: { rank: 2, tone: tones.warn, Icon: TriangleAlert },
  [AlertKind.UNSPECIFIED]: { rank: 3, tone: tones.warn, Icon: TriangleAlert },
  [AlertKind.FLEET_RESOLVED]: { rank: 4, tone: tones.good, Icon: CircleCheck },
};

const kindOf = ({ kind }: Alert) => kinds[kind] ?? kinds[AlertKind.UNSPECIFIED];

const foldedMax = 2;

/** The standing alerts, the gravest first. Many are folded, so that they do not bury the page. */
export default function AlertBanners() {
  const { organizationId } = useWorkspace();
  const [unfolded, setUnfolded] = useState(false);
  const { data: alerts = [] } = useQuery({
    queryKey: keys.alerts(organizationId),
    queryFn: async () =>
      (await listAll(health.listAlerts, (page) => page.alerts, organizationId)).sort(
        (a, b) => kindOf(a).rank - kindOf(b).rank,
      ),
  });
  const many = alerts.length > foldedMax;
  return (
    <section aria-label="Alerts" aria-live="polite" className="max-h-[40vh] shrink-0 overflow-y-auto">
      {(many && !unfolded ? alerts.slice(0, 1) : alerts).map((alert) => (
        <AlertBanner key={alert.id} alert={alert} />
      ))}
      {many && (
        <button
          type="button"
          aria-expanded={unfolded}
          className="w-full border-b bg-sunken py-1 text-xs font-medium text-soft hover:bg-hover pointer-coarse:py-2"
          onClick={() => setUnfolded(!unfolded)}
        >
          {unfolded ? "Show fewer" : `Show ${count(alerts.length - 1, "more alert")}`}
        </button>
      )}
    </section>
  );
}

function AlertBanner({ alert }: { alert: Alert }) {
  const { organizationId } = useWorkspace();
  const { tone, Icon } = kindOf(alert);
  const [location] = useLocation();
  const details = paths.page(organizationId, alert.agentId ? `health/agents/${alert.agentId}` : "health");

  async function dismiss(button: HTMLElement) {
    await health.dismissAlert({ organizationId, alertId: alert.id });
    if (document.activeElement === button) button.closest("main")?.focus();
    await readAgain(keys.alerts(organizationId));
  }

  return (
    <div className={clsx("flex items-start gap-2.5 border-b py-1 pr-2.5 pl-4 md:pl-5", tone)}>
      <Icon className="mt-1.5 sm:pointer-coarse:mt-2.5" />
      <p
        id={alert.id}
        className="min-w-0 flex-1 self-center py-1 wrap-anywhere max-sm:text-[0.8125rem] max-sm:leading-4.5"
      >
        <span className="mr-2">{alert.summary}</span>{" "}
        {location !== details && (
          <Link href={details} className="font-medium underline">
            Details
          </Link>
        )}
      </p>
      <IconButton
        icon={X}
        label="Dismiss"
        aria-describedby={alert.id}
        onClick={({ currentTarget }) => attempt(dismiss(currentTarget))}
      />
    </div>
  );
}
