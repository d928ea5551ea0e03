import { type Delivery, DeliveryState, FailureCause, FailureReason, type Message } from "@/api/types";
import { msOf } from "@/lib/format";

const { PENDING, SENT, RECEIVED, WORKING, RETRYING, OFFLINE, RESPONDED, FAILED, CANCELLED, EXPIRED } = DeliveryState;

/** For each agent that a message woke and that has not answered it, the delivery that counts. */
export function outstanding({ deliveries }: Message): Delivery[] {
  const answered = new Set(deliveries.filter(({ state }) => state === RESPONDED).map(({ agentId }) => agentId));
  return deliveries.filter(({ agentId, supersededBy }) => !supersededBy && !answered.has(agentId));
}

export const isOpen = ({ state }: Delivery) => [PENDING, SENT, RECEIVED, WORKING, RETRYING, OFFLINE].includes(state);

/** When a running turn will count as unanswered, by the server's clock. */
export function deadlineOf({ state, replyDeadline }: Delivery): number | undefined {
  return (state === RECEIVED || state === WORKING) && replyDeadline ? msOf(replyDeadline) : undefined;
}

export interface Notice {
  /** What follows the agent's name. */
  words: string;
  /** Whether sending the message again can help. */
  retry: boolean;
}

const unanswered: Notice = { words: "didn’t respond in time. A late answer will still appear here.", retry: true };

const failures: Partial<Record<FailureReason, Notice>> = {
  [FailureReason.REPLY_TIMEOUT]: unanswered,
  [FailureReason.ACK_TIMEOUT]: { words: "didn’t respond: its Gateway never confirmed this message.", retry: true },
  [FailureReason.CONNECTOR_REJECTED]: { words: "didn’t respond: its Gateway refused this message.", retry: true },
  [FailureReason.UNDELIVERABLE]: {
    words: "can’t be reached: it was removed, or is no longer shared with the sender.",
    retry: false,
  },
};

/** What to say under a message about one delivery, if anything. */
export function noticeOf(delivery: Delivery, overdue: boolean): Notice | undefined {
  switch (delivery.state) {
    case FAILED:
      // The server posts the cause of a failed turn as a message of its own.
      return (
        failures[delivery.failureReason] ?? {
          words: "didn’t respond.",
          retry: delivery.failureCause !== FailureCause.CONTEXT_FULL,
        }
      );
    case OFFLINE:
      return { words: "will get this when its Gateway is back.", retry: false };
    case RETRYING:
      return { words: "hasn’t confirmed this yet, so it is being sent again.", retry: false };
    case CANCELLED:
      return { words: "was stopped.", retry: true };
    case EXPIRED:
      return { words: "didn’t respond: this message waited too long.", retry: true };
    default:
      return overdue ? unanswered : undefined;
  }
}
