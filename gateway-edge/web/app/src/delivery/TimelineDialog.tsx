import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { DeliveryState, type DeliveryTrace, type Message } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { formatExact, msOf } from "@/lib/format";
import { plainText } from "@/markdown/parse";
import { Avatar } from "@/ui/Avatar";
import { Badge, type Tone } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/states";
import { Intervene } from "./actions";
import { Journey } from "./Journey";
import { isOpen, noticeOf, outstanding } from "./standing";
import { wakeReasons } from "./timeline";

const states: Record<DeliveryState, [string, Tone]> = {
  [DeliveryState.UNSPECIFIED]: ["Queued", "neutral"],
  [DeliveryState.PENDING]: ["Queued", "neutral"],
  [DeliveryState.SENT]: ["Sent", "neutral"],
  [DeliveryState.RECEIVED]: ["Received", "neutral"],
  [DeliveryState.WORKING]: ["Working", "good"],
  [DeliveryState.RETRYING]: ["Retrying", "warn"],
  [DeliveryState.OFFLINE]: ["Offline", "warn"],
  [DeliveryState.RESPONDED]: ["Responded", "good"],
  [DeliveryState.FAILED]: ["Failed", "danger"],
  [DeliveryState.EXPIRED]: ["Expired", "danger"],
  [DeliveryState.CANCELLED]: ["Cancelled", "neutral"],
};

// One message can wake thousands of agents.
const shownFirst = 20;

export default function TimelineDialog({ messageId }: { messageId: string }) {
  const { organizationId } = useWorkspace();
  const [shown, setShown] = useState(shownFirst);
  const query = useQuery({
    queryKey: [organizationId, "trace", messageId],
    queryFn: () => api.chat.traceMessage({ organizationId, messageId }),
    gcTime: 0,
  });
  return (
    <Dialog wide title="Delivery timeline">
      <Loaded query={query}>
        {({ message, authorName, deliveries }) =>
          message && (
            <>
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: with no button in it, the dialog could not be scrolled by keyboard */}
              <blockquote tabIndex={0} className="border-l-3 border-edge pl-3">
                <p className="line-clamp-2 wrap-anywhere">{plainText(message.text)}</p>
                <p className="text-xs text-muted">
                  <bdi>{authorName}</bdi> · {formatExact(msOf(message.createdAt))}
                </p>
              </blockquote>
              {deliveries.slice(0, shown).map((trace) => (
                <Trace key={trace.delivery?.id} trace={trace} message={message} />
              ))}
              {deliveries.length > shown && (
                <Button onClick={() => setShown(shown * 2)}>Show more of all {deliveries.length}</Button>
              )}
            </>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Trace({ trace, message }: { trace: DeliveryTrace; message: Message }) {
  const { delivery, agentName, connectorName, wakeReason } = trace;
  if (!delivery) return null;
  const [state, tone] = states[delivery.state];
  const retriable = outstanding(message).some(({ id }) => id === delivery.id) && noticeOf(delivery, false)?.retry;
  return (
    <section className="rounded-xl border">
      <div className="flex items-center gap-3 border-b px-3.5 py-2.5">
        <Avatar name={agentName} square />
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium">{agentName}</h3>
          <p className="text-xs text-muted wrap-anywhere">
            {wakeReasons[wakeReason]}, on {connectorName}
          </p>
        </div>
        {retriable && <Intervene kind="Retry" message={message} delivery={delivery} />}
        {isOpen(delivery) && <Intervene kind="Stop" message={message} delivery={delivery} />}
        <Badge tone={tone}>{state}</Badge>
      </div>
      <Journey trace={trace} conversationId={message.conversationId} />
    </section>
  );
}
