import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowLeft, Bot } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { isHidden } from "@/api/errors";
import { useWorkspace } from "@/data/workspace";
import { type AgentHealth, RepairReason, type TurnUsage } from "@/gen/holdfast/v1/health_pb";
import { formatRecent, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { PageHeader } from "@/shell/PageHeader";
import { Avatar } from "@/ui/Avatar";
import { Note } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/states";
import { AgentCharts } from "./AgentCharts";
import { formatCompact, formatCost, tokensOf } from "./format";
import { Problem } from "./Problem";
import { Heading, Outdated, PeriodChoice, type PeriodProps, Refresh, Sheet, Table } from "./parts";
import { agentHealthQuery, gatewayHealthQuery } from "./queries";
import { standingOf } from "./states";
import { useNow } from "./useNow";

export function AgentPage({ agentId, ...choice }: PeriodProps & { agentId: string }) {
  const { organizationId } = useWorkspace();
  const query = useQuery(agentHealthQuery(organizationId, agentId, Number(choice.period)));
  const back = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    // The link that led here has gone, and the focus with it.
    if (document.activeElement === document.body) back.current?.closest("main")?.focus();
  }, []);
  return (
    <>
      <PageHeader title="Health" detail={query.data?.agent?.name}>
        <Refresh />
      </PageHeader>
      <Sheet>
        <Link
          ref={back}
          href={paths.page(organizationId, "health/agents")}
          className="link -mb-4 flex w-fit items-center gap-1.5"
        >
          <ArrowLeft />
          All agents
        </Link>
        {isHidden(query.error) ? (
          <Empty icon={Bot} title="This agent isn’t here">
            It was removed, or its Gateway is someone else’s.
          </Empty>
        ) : (
          <Loaded query={query}>
            {(answer) =>
              answer.agent?.totals && (
                <>
                  <div className="space-y-4">
                    <Introduction agent={answer.agent} {...choice} />
                    <Outdated query={query} />
                    <div
                      aria-busy={query.isPlaceholderData}
                      className={clsx("transition-opacity delay-300", query.isPlaceholderData && "opacity-50")}
                    >
                      <AgentCharts answer={answer} totals={answer.agent.totals} />
                    </div>
                  </div>
                  {answer.latestUsage.length > 0 && <LatestUsage turns={answer.latestUsage} />}
                </>
              )
            }
          </Loaded>
        )}
      </Sheet>
    </>
  );
}

function Introduction({ agent, ...choice }: PeriodProps & { agent: AgentHealth }) {
  const { organizationId } = useWorkspace();
  const { data } = useQuery(gatewayHealthQuery(organizationId));
  const gateway = data?.gateways.find(({ connectorId }) => connectorId === agent.connectorId);
  const isAnothersFault = gateway?.repair?.reason === RepairReason.FAILED_TURNS && !agent.totals?.failed;
  const now = Math.max(useNow(), data?.readAt ?? 0);
  return (
    <>
      <div className="flex flex-wrap items-center gap-3">
        <Avatar name={agent.name} square size="large" />
        <div className="min-w-0 flex-1 basis-52">
          <Heading title={agent.name} detail={gateway && `On ${gateway.name} · ${standingOf(gateway).label}`} />
        </div>
        <PeriodChoice {...choice} />
      </div>
      {agent.aiAccountProblem && (
        <Note tone="danger">
          <p className="font-medium">Its AI account needs attention.</p>
          <p className="text-[0.8125rem] text-soft">
            Its latest failure was a payment, quota or login problem at its model’s provider. This clears when it next
            answers.
          </p>
        </Note>
      )}
      {gateway?.repair && !isAnothersFault && <Problem gateway={gateway} now={now} />}
    </>
  );
}

function LatestUsage({ turns }: { turns: TurnUsage[] }) {
  const rows = turns.map(({ at, provider, model, usage }) => [
    formatRecent(msOf(at)),
    [provider, model].filter(Boolean).join(" / ") || "–",
    formatCompact(tokensOf(usage)),
    usage?.costUsd === undefined ? "–" : formatCost(usage.costUsd),
  ]);
  return (
    <div className="space-y-3">
      <Heading title="Latest usage" detail="Turn by turn, as its Gateway reported it." />
      <Table label="Latest usage" columns={["When", "Model", "Tokens", "Cost"]} rows={rows} />
    </div>
  );
}
