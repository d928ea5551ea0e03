import { FailureCause, FailureReason } from "@/api/types";
import type { FailureCount, TurnFigures } from "@/gen/holdfast/v1/health_pb";

const cause = (name: string, hue: number, chroma = 0.15) => ({
  name,
  color: `light-dark(oklch(0.6 ${chroma} ${hue}), oklch(0.74 ${chroma * 0.85} ${hue}))`,
});

export type Cause = ReturnType<typeof cause>;

const byReason: Partial<Record<FailureReason, Cause>> = {
  [FailureReason.REPLY_TIMEOUT]: cause("Timed out", 25, 0.19),
  [FailureReason.ACK_TIMEOUT]: cause("Never confirmed", 350),
  [FailureReason.CONNECTOR_REJECTED]: cause("Refused by the Gateway", 40, 0.07),
  [FailureReason.UNDELIVERABLE]: cause("Out of reach", 300, 0.06),
};

const byCause: Partial<Record<FailureCause, Cause>> = {
  [FailureCause.AI_ACCOUNT]: cause("AI account", 300),
  [FailureCause.RATE_LIMIT]: cause("Rate limit", 70),
  [FailureCause.TEMPORARY]: cause("Temporary error", 255),
  [FailureCause.SETUP]: cause("Setup", 120),
  [FailureCause.BUSY]: cause("Busy", 210, 0.1),
  [FailureCause.CONTEXT_FULL]: cause("Context full", 160, 0.12),
};

const unknown = cause("Unknown cause", 0, 0);

const causeOf = ({ reason, cause }: FailureCount) => byReason[reason] ?? byCause[cause] ?? unknown;

/** How many turns failed of each cause, in the server's order. */
export function failuresOf(figures?: TurnFigures): Map<Cause, number> {
  const counts = new Map<Cause, number>();
  for (const failure of figures?.failures ?? [])
    counts.set(causeOf(failure), (counts.get(causeOf(failure)) ?? 0) + failure.count);
  return counts;
}
