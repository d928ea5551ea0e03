import { type GatewayHealth, HealthState } from "@/gen/holdfast/v1/health_pb";
import type { Tone } from "@/ui/Badge";

interface Standing {
  label: string;
  tone: Tone;
}

/** The gravest first. */
export const standings = {
  offline: { label: "Offline", tone: "danger" },
  recovering: { label: "Recovering", tone: "warn" },
  warning: { label: "Warning", tone: "warn" },
  healthy: { label: "Healthy", tone: "good" },
  unknown: { label: "Unknown", tone: "neutral" },
} satisfies Record<string, Standing>;

export function standingOf({ state, recoveryPending }: GatewayHealth): Standing {
  if (state === HealthState.OFFLINE) return recoveryPending ? standings.recovering : standings.offline;
  if (state === HealthState.WARNING) return standings.warning;
  return state === HealthState.HEALTHY ? standings.healthy : standings.unknown;
}
