import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useWorkspace } from "@/data/workspace";
import type { GatewayHealth } from "@/gen/holdfast/v1/health_pb";
import { formatTime } from "@/lib/format";
import { paths } from "@/lib/paths";
import { PageHeader } from "@/shell/PageHeader";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { FilteredList } from "@/ui/FilteredList";
import { Empty, Loaded } from "@/ui/states";
import { AgentList } from "./AgentList";
import { GatewayRow } from "./GatewayRow";
import { Heading, Outdated, type PeriodProps, Refresh, Sheet } from "./parts";
import { gatewayHealthQuery } from "./queries";
import { standingOf, standings } from "./states";
import { useNow } from "./useNow";

export function Overview(period: PeriodProps) {
  const { organizationId, isAdmin } = useWorkspace();
  const query = useQuery(gatewayHealthQuery(organizationId));
  return (
    <>
      <PageHeader title="Health" detail={isAdmin ? undefined : "The Gateways that you connected"}>
        <Refresh />
      </PageHeader>
      <Sheet>
        <Outdated query={query} />
        <Loaded query={query}>
          {({ gateways, readAt }) =>
            gateways.length === 0 ? (
              <NoGateways />
            ) : (
              <>
                <Gateways gateways={gateways} readAt={readAt} />
                <AgentList gateways={gateways} {...period} />
              </>
            )
          }
        </Loaded>
      </Sheet>
    </>
  );
}

function Gateways({ gateways, readAt }: { gateways: GatewayHealth[]; readAt: number }) {
  const now = Math.max(useNow(), readAt);
  const groups = Object.values(standings)
    .map((standing) => ({ ...standing, members: gateways.filter((gateway) => standingOf(gateway) === standing) }))
    .filter(({ members }) => members.length > 0);
  return (
    <section className="space-y-4">
      <Heading title="Gateways" detail={`States are live. Load and queues are from ${formatTime(readAt)}.`}>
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
