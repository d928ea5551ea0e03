import { type DeliveryTrace, StepKind, type TraceStep, WakeReason } from "@/api/types";
import { msOf } from "@/lib/format";
import type { Tone } from "@/ui/Badge";

/** The three places that a message passes through, which are the columns of its picture. */
export enum Place {
  Server,
  Gateway,
  Agent,
}

const { Server, Gateway, Agent } = Place;

const looks: Record<StepKind, [Place, Tone]> = {
  [StepKind.UNSPECIFIED]: [Server, "neutral"],
  [StepKind.QUEUED]: [Server, "neutral"],
  [StepKind.OFFERED]: [Gateway, "neutral"],
  [StepKind.OFFERED_ON_RECONNECT]: [Gateway, "neutral"],
  [StepKind.ACKNOWLEDGED]: [Gateway, "good"],
  [StepKind.WORKING]: [Agent, "good"],
  [StepKind.PROGRESSED]: [Agent, "good"],
  [StepKind.EXTENDED]: [Agent, "warn"],
  [StepKind.WENT_OFFLINE]: [Server, "warn"],
  [StepKind.CAME_BACK]: [Server, "good"],
  [StepKind.REPLIED]: [Server, "good"],
  [StepKind.STAYED_SILENT]: [Server, "good"],
  [StepKind.REACTED]: [Server, "good"],
  [StepKind.FAILED]: [Server, "danger"],
  [StepKind.STOPPED]: [Server, "neutral"],
  [StepKind.SUPERSEDED]: [Server, "neutral"],
  [StepKind.WITHDRAWN]: [Server, "neutral"],
  [StepKind.REMOVED]: [Server, "neutral"],
  [StepKind.EXPIRED]: [Server, "danger"],
};

export const wakeReasons: Record<WakeReason, string> = {
  [WakeReason.UNSPECIFIED]: "Woken",
  [WakeReason.DIRECT_MESSAGE]: "Woken by a direct message",
  [WakeReason.RETRY]: "Woken again by a retry",
  [WakeReason.MENTION]: "Woken by a mention",
  [WakeReason.GROUP_MENTION]: "Woken by a group mention",
  [WakeReason.REPLY]: "Woken by a reply to its message",
  [WakeReason.THREAD]: "Woken because it is in this thread",
  [WakeReason.AGENT_MENTION]: "Woken by another agent’s mention",
};

export interface Station {
  step: TraceStep;
  number: number;
  place: Place;
  /** Where the step before it took place. */
  from: Place | undefined;
  tone: Tone;
  elapsedMs: number;
}

export function stationsOf({ steps }: DeliveryTrace): Station[] {
  let from: Place | undefined;
  return steps.map((step, number) => {
    const [place, tone] = looks[step.kind] ?? looks[StepKind.UNSPECIFIED];
    const station = {
      step,
      number,
      place,
      from,
      tone: step.offer > 1 ? "warn" : tone,
      elapsedMs: Math.max(0, msOf(step.at) - msOf(steps[0]?.at)),
    };
    from = place;
    return station;
  });
}
