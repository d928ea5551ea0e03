import { Link } from "wouter";
import { type Delivery, DeliveryState, type Message } from "@/api/types";
import { useName, useWorkspace } from "@/data/workspace";
import { count } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Intervene, showTimeline } from "./actions";
import { outstanding } from "./standing";
import { useOverdue } from "./useOverdue";

const shownMax = 2;

/** The line above the composer that says which agents are at work. It keeps its height when none is. */
export function Thinking({ messages, threadId }: { messages: Message[]; threadId: string }) {
  const working = messages
    .filter(({ deliveries }) => deliveries.some(({ state }) => state === DeliveryState.WORKING))
    .flatMap((message) => outstanding(message).map((delivery) => ({ message, delivery })))
    .filter(({ delivery }) => delivery.state === DeliveryState.WORKING);
  const isOverdue = useOverdue(working.map(({ delivery }) => delivery));
  const turns = working.filter(({ delivery }) => !isOverdue(delivery));
  return (
    <div role="status" className="flex h-7 items-center gap-4 px-1 text-[0.8125rem] text-muted">
      {turns.slice(0, shownMax).map((turn) => (
        <Turn key={turn.delivery.id} {...turn} inThread={!threadId && turn.message.threadId !== ""} />
      ))}
      {turns.length > shownMax && <span className="shrink-0">and {count(turns.length - shownMax, "other")}</span>}
    </div>
  );
}

function Turn({ message, delivery, inThread }: { message: Message; delivery: Delivery; inThread: boolean }) {
  const { organizationId } = useWorkspace();
  return (
    <span className="flex min-w-0 items-center gap-2">
      <span aria-hidden className="flex gap-0.5 *:size-1 *:rounded-full *:bg-link">
        <i className="animate-think" />
        <i className="animate-think [animation-delay:150ms]" />
        <i className="animate-think [animation-delay:300ms]" />
      </span>
      <button
        type="button"
        title="Show the timeline"
        className="truncate hover:text-ink"
        onClick={() => showTimeline(message)}
      >
        <bdi className="font-medium text-soft">{useName(delivery.agentId)}</bdi> is thinking…
      </button>
      {inThread && (
        <Link href={paths.message(organizationId, message)} className="link shrink-0">
          In a thread
        </Link>
      )}
      <Intervene kind="Stop" message={message} delivery={delivery} />
    </span>
  );
}
