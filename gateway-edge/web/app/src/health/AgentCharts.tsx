import type { ComponentProps } from "react";
import type { GetAgentHealthResponse, TurnFigures } from "@/gen/holdfast/v1/health_pb";
import { count, msOf } from "@/lib/format";
import { type Bar, BarChart, Swatch } from "./BarChart";
import { failuresOf } from "./causes";
import { formatCompact, formatCost, formatSeconds, tokensOf } from "./format";
import { Disclosure, Table } from "./parts";
import { countTop, roundTop, secondsTop } from "./scale";

const hourMs = 3_600_000;
const solid = "light-dark(#09635a, #5bd3c4)";
const pale = "light-dark(#6db8ae, #2b7a71)";

const dayAndHour = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const hour = new Intl.DateTimeFormat(undefined, { hour: "numeric" });

type Figures = Pick<Bar, "parts" | "readings">;

const none: Figures = { parts: [], readings: [] };

function answerTime({ answered, answerSecondsMedian: median, answerSecondsP95: p95, answerSecondsMax }: TurnFigures) {
  if (answered === 0) return none;
  return {
    parts: [
      { color: solid, value: median },
      { color: pale, value: p95 - median },
    ],
    readings: [
      { name: "Median", value: formatSeconds(median), color: solid },
      { name: "95th percentile", value: formatSeconds(p95), color: pale },
      { name: "Longest", value: formatSeconds(answerSecondsMax) },
      { name: "Answers", value: answered.toLocaleString() },
    ],
  };
}

function failures(figures: TurnFigures, totals: TurnFigures): Figures {
  const counts = failuresOf(figures);
  // Every bar is stacked in the legend's order.
  const parts = [...failuresOf(totals).keys()]
    .map((cause) => ({ ...cause, value: counts.get(cause) ?? 0 }))
    .filter(({ value }) => value > 0);
  return { parts, readings: parts.map((part) => ({ ...part, value: part.value.toLocaleString() })) };
}

function spending({ usage }: TurnFigures, priced: boolean): Figures {
  if (!usage || (usage.costUsd === undefined && tokensOf(usage) === 0)) return none;
  return {
    parts: [{ color: solid, value: priced ? (usage.costUsd ?? 0) : tokensOf(usage) }],
    readings: [
      ...(usage.costUsd === undefined ? [] : [{ name: "Cost", value: formatCost(usage.costUsd), color: solid }]),
      { name: "Tokens in", value: formatCompact(usage.inputTokens) },
      { name: "Tokens out", value: formatCompact(usage.outputTokens) },
      { name: "Cache tokens", value: formatCompact(usage.cacheReadTokens + usage.cacheWriteTokens) },
    ],
  };
}

export function AgentCharts({ answer, totals }: { answer: GetAgentHealthResponse; totals: TurnFigures }) {
  const { points, stepHours } = answer;
  const { answered, failed, usage } = totals;
  const priced = usage?.costUsd !== undefined;

  const inTokens = !priced && tokensOf(usage) > 0;

  const chartOf = (figuresOf: (figures: TurnFigures) => Figures) => ({
    legend: figuresOf(totals).readings,
    bars: points.map((point, index) => {
      const from = msOf(point.from);
      const to = msOf(points[index + 1]?.from) || from + stepHours * hourMs;
      const tick = (stepHours > 1 ? day : hour).format(from);
      return { span: dayAndHour.formatRange(from, to), tick, ...figuresOf(point) };
    }),
  });

  return (
    <div className="space-y-4">
      <Card
        label="Answer time"
        detail="From the send to the end of the answer, waiting included"
        nothing="No answers"
        topOf={secondsTop}
        format={formatSeconds}
        {...chartOf(answerTime)}
      />
      <Card
        label="Failures by cause"
        detail={failed > 0 ? `${failed.toLocaleString()} of ${count(answered + failed, "turn")} failed` : ""}
        nothing="No failures"
        topOf={countTop}
        format={formatCompact}
        {...chartOf((figures) => failures(figures, totals))}
      />
      <Card
        label={inTokens ? "Tokens" : "Cost"}
        detail={inTokens ? "Its Gateway gives no estimate of cost" : "As its Gateway estimates it"}
        nothing="No usage reported"
        topOf={priced ? roundTop : countTop}
        format={priced ? formatCost : formatCompact}
        {...chartOf((figures) => spending(figures, priced))}
      />
    </div>
  );
}

type CardProps = ComponentProps<typeof BarChart> & { detail: string; legend: Bar["readings"] };

function Card({ detail, legend, ...chart }: CardProps) {
  const { label, bars, nothing } = chart;
  const names = legend.map(({ name }) => name);
  const rows = bars
    .filter(({ readings }) => readings.length > 0)
    .map(({ span, readings }) => [
      span,
      ...names.map((name) => readings.find((each) => each.name === name)?.value ?? "–"),
    ]);
  return (
    <section aria-label={label} className="space-y-4 rounded-xl border p-4">
      <div className="flex flex-wrap items-baseline gap-x-3">
        <h3 className="font-semibold">{label}</h3>
        <p className="text-[0.8125rem] text-muted">{detail}</p>
      </div>
      {legend.length === 0 ? (
        <p className="rounded-lg bg-sunken px-4 py-6 text-center text-muted">{nothing} in this period.</p>
      ) : (
        <>
          <dl className="flex flex-wrap gap-x-8 gap-y-3 @max-md:grid @max-md:grid-cols-2">
            {legend.map(({ name, value, color }) => (
              <div key={name}>
                <dt className="flex items-center gap-1.5 text-xs text-muted">
                  {color && <Swatch color={color} />}
                  {name}
                </dt>
                <dd className="text-lg font-semibold tabular-nums">{value}</dd>
              </div>
            ))}
          </dl>
          <BarChart {...chart} />
          <Disclosure summary="Show as a table">
            <Table label={`${label}, as a table`} columns={["When", ...names]} rows={rows.reverse()} />
          </Disclosure>
        </>
      )}
    </section>
  );
}
