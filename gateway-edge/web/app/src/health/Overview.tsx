import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import type { GatewayHealth } from "@/gen/holdfast/v1/health_pb";
import { count, formatTime } from "@/lib/format";
import { paths } from "@/lib/paths";
import { useConnection } from "@/live/connection";
import { PageHeader } from "@/shell/PageHeader";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FilteredList } from "@/ui/FilteredList";
import { Empty, Loaded } from "@/ui/states";
import { AgentList } from "./AgentList";
import { GatewayRow } from "./GatewayRow";
import { Heading, Outdated, type Period, type PeriodProps, Refresh, Sheet } from "./parts";
import { agentsHealthQuery, gatewayHealthQuery } from "./queries";
import { standingOf, standings } from "./states";
import { useNow } from "./useNow";

export function Overview({ ofAgents, ...choice }: PeriodProps & { ofAgents: boolean }) {
  const { organizationId, isAdmin } = useWorkspace();
  const query = useQuery(gatewayHealthQuery(organizationId));
  return (
    <>
      <PageHeader title="Health" detail={isAdmin ? undefined : "The Gateways that you connected"}>
        <Refresh />
      </PageHeader>
      {Boolean(query.data?.gateways.length) && <Tabs ofAgents={ofAgents} period={choice.period} />}
      <Sheet key={String(ofAgents)}>
        <Outdated query={query} />
        <Loaded query={query}>
          {({ gateways, readAt }) =>
            gateways.length === 0 ? (
              <NoGateways />
            ) : ofAgents ? (
              <AgentList gateways={gateways} {...choice} />
            ) : (
              <Gateways gateways={gateways} readAt={readAt} />
            )
          }
        </Loaded>
      </Sheet>
    </>
  );
}

function Tabs({ ofAgents, period }: { ofAgents: boolean; period: Period }) {
  const { organizationId } = useWorkspace();
  const { data: agents = [] } = useQuery(agentsHealthQuery(organizationId, Number(period)));
  const flagged = agents.filter(({ aiAccountProblem }) => aiAccountProblem).length;
  const tab = (page: string, current: boolean) =>
    ({
      href: paths.page(organizationId, page),
      "aria-current": current && "page",
      className: "nav-item w-fit px-3",
    }) as const;
  return (
    <nav aria-label="Health" className="flex shrink-0 gap-px border-b p-2">
      <Link {...tab("health", !ofAgents)}>Gateways</Link>
      <Link {...tab("health/agents", ofAgents)}>
        Agents
        {flagged > 0 && (
          <span className="flex rounded-md bg-surface">
            <Badge tone="danger">{count(flagged, "account problem")}</Badge>
          </span>
        )}
      </Link>
    </nav>
  );
}

function Gateways({ gateways, readAt }: { gateways: GatewayHealth[]; readAt: number }) {
  const now = Math.max(useNow(), readAt);
  const lost = useConnection((state) => state === "lost");
  const troubledFirst = [...gateways].sort((a, b) => Number(Boolean(b.repair)) - Number(Boolean(a.repair)));
  const groups = Object.values(standings)
    .map((standing) => ({ ...standing, members: troubledFirst.filter((gateway) => standingOf(gateway) === standing) }))
    .filter(({ members }) => members.length > 0);
  return (
    <section className="space-y-4">
      <Heading
        title="Gateways"
        detail={`${lost ? "States may be out of date" : "States are live"}. Load and queues are from ${formatTime(readAt)}.`}
      >
        <p role="status" className="flex flex-wrap gap-1.5">
          {groups.map(({ label, tone, members }) => (
            <Badge key={label} tone={tone}>
              {members.length.toLocaleString()} {label.toLowerCase()}
            </Badge>
          ))}
        </p>
      </Heading>
      <FilteredList label="Gateways" items={groups.flatMap(({ members }) => members)}>
        {(gateway) => <GatewayRow key={gateway.connectorId} gateway={gateway} readAt={readAt} now={now} />}
      </FilteredList>
    </section>
  );
}

function NoGateways() {
  const { organizationId, isAdmin } = useWorkspace();
  const connect = (
    <Button look="primary" onClick={() => navigate(paths.page(organizationId, "connect"))}>
      Connect an agent
    </Button>
  );
  return (
    <Empty icon={Activity} title="Nothing to watch yet" action={connect}>
      {isAdmin
        ? "Once an agent is connected, this page shows whether it is up, how fast it answers and what it costs."
        : "This page shows the Gateways that you connect, and their agents. Owners and Admins watch the others."}
    </Empty>
  );
}
