import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { Link } from "wouter";
import { useWorkspace } from "@/data/workspace";
import type { AgentHealth, GatewayHealth } from "@/gen/holdfast/v1/health_pb";
import { paths } from "@/lib/paths";
import { Avatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { FilteredList } from "@/ui/FilteredList";
import { Loaded } from "@/ui/states";
import { formatCost, formatSeconds } from "./format";
import { Fact, Heading, Missing, Outdated, PeriodChoice, type PeriodProps } from "./parts";
import { agentsHealthQuery } from "./queries";

const failedOf = ({ totals }: AgentHealth) => totals?.failed ?? 0;

const troubledFirst = (a: AgentHealth, b: AgentHealth) =>
  Number(b.aiAccountProblem) - Number(a.aiAccountProblem) || failedOf(b) - failedOf(a);

export function AgentList({ gateways, ...choice }: PeriodProps & { gateways: GatewayHealth[] }) {
  const { organizationId } = useWorkspace();
  const query = useQuery(agentsHealthQuery(organizationId, Number(choice.period)));
  const gatewayNames = new Map(gateways.map(({ connectorId, name }) => [connectorId, name]));
  return (
    <section className="space-y-4">
      <Heading title="Agents" detail="Open one for its charts.">
        <PeriodChoice {...choice} />
      </Heading>
      <Outdated query={query} />
      <Loaded query={query}>
        {(agents) => (
          <FilteredList label="Agents" items={[...agents].sort(troubledFirst)} empty="No Gateway has an agent yet.">
            {(agent) => <Row key={agent.agentId} agent={agent} gateway={gatewayNames.get(agent.connectorId)} />}
          </FilteredList>
        )}
      </Loaded>
    </section>
  );
}

function Row({ agent, gateway }: { agent: AgentHealth; gateway?: string }) {
  const { organizationId } = useWorkspace();
  const { answered = 0, failed = 0, answerSecondsMedian = 0, usage } = agent.totals ?? {};
  return (
    <li className="relative flex flex-wrap items-center gap-3 px-4 py-3 outline-link first:rounded-t-xl last:rounded-b-xl hover:bg-sunken has-focus-visible:outline-2">
      <Avatar name={agent.name} square />
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <Link
            href={paths.page(organizationId, `health/agents/${agent.agentId}`)}
            className="truncate font-medium outline-none after:absolute after:inset-0"
          >
            {agent.name}
          </Link>
          {agent.aiAccountProblem && <Badge tone="danger">AI account problem</Badge>}
        </div>
        <p className="truncate text-[0.8125rem] text-muted">{gateway}</p>
      </div>
      <dl className="grid basis-96 grid-cols-4 gap-3 @max-2xl:order-last @max-2xl:basis-full">
        <Fact name="Answered">{answered.toLocaleString()}</Fact>
        <Fact name="Median">{answered > 0 ? formatSeconds(answerSecondsMedian) : <Missing />}</Fact>
        <Fact name="Failed">
          <span className={clsx(failed > 0 && "text-danger")}>{failed.toLocaleString()}</span>
        </Fact>
        <Fact name="Cost">
          {usage?.costUsd === undefined ? <Missing words="Not reported" /> : formatCost(usage.costUsd)}
        </Fact>
      </dl>
      <ChevronRight className="text-muted" />
    </li>
  );
}
