import { Check, CheckCheck, CircleAlert, CloudOff, type LucideIcon, RefreshCw } from "lucide-react";
import { Chip, type Delivery, DeliveryState, type Message } from "@/api/types";
import { useName } from "@/data/workspace";
import { count } from "@/lib/format";
import { Badge, type Tone } from "@/ui/Badge";
import { Intervene, showTimeline } from "./actions";
import { type Notice, noticeOf, outstanding } from "./standing";
import { useOverdue } from "./useOverdue";

// A working turn shows as "is thinking…" instead, and an answered message shows nothing.
const chips: Partial<Record<Chip, { label: string; icon: LucideIcon; tone: Tone }>> = {
  [Chip.SENT]: { label: "Sent", icon: Check, tone: "neutral" },
  [Chip.RECEIVED]: { label: "Received", icon: CheckCheck, tone: "neutral" },
  [Chip.RETRYING]: { label: "Retrying", icon: RefreshCw, tone: "warn" },
  [Chip.OFFLINE]: { label: "Offline", icon: CloudOff, tone: "warn" },
  [Chip.FAILED]: { label: "Failed", icon: CircleAlert, tone: "danger" },
};

export function ChipBadge({ chip }: { chip: Chip }) {
  const look = chips[chip];
  if (!look) return null;
  return (
    <Badge tone={look.tone}>
      <look.icon className="size-3.5" />
      {look.label}
    </Badge>
  );
}

const noticesMax = 3;

/** A message's chip, and a line for each agent whose answer is in trouble. */
export function DeliveryStatus({ message, queued }: { message: Message; queued: boolean }) {
  const deliveries = outstanding(message);
  const isOverdue = useOverdue(deliveries);
  const chip = chips[message.chip];
  const notices = deliveries.flatMap((delivery) => {
    const notice =
      noticeOf(delivery, isOverdue(delivery)) ??
      ((queued || delivery.waitingBehindMessageId) && delivery.state === DeliveryState.PENDING ? waiting : undefined);
    return notice ? [{ delivery, notice }] : [];
  });
  if (!chip && notices.length === 0) return null;
  return (
    <div className="mt-1 mb-0.5 flex flex-wrap items-start gap-x-2 gap-y-1 text-[0.8125rem] leading-5 text-muted">
      {chip && (
        <button
          type="button"
          title="Show the timeline"
          className="flex rounded-md py-px hover:brightness-95"
          onClick={() => showTimeline(message)}
        >
          <ChipBadge chip={message.chip} />
        </button>
      )}
      <div className="min-w-48 flex-1">
        {notices.slice(0, noticesMax).map((line) => (
          <NoticeLine key={line.delivery.id} message={message} {...line} />
        ))}
        {notices.length > noticesMax && (
          <button type="button" className="link" onClick={() => showTimeline(message)}>
            And {count(notices.length - noticesMax, "more agent")}
          </button>
        )}
      </div>
    </div>
  );
}

const waiting: Notice = { words: "will get this after an earlier message.", retry: false };

function NoticeLine({ message, delivery, notice }: { message: Message; delivery: Delivery; notice: Notice }) {
  const withdrawable = [DeliveryState.PENDING, DeliveryState.OFFLINE, DeliveryState.RETRYING].includes(delivery.state);
  return (
    <p className="wrap-anywhere">
      <bdi>{useName(delivery.agentId)}</bdi> {notice.words}{" "}
      {notice.retry && <Intervene kind="Retry" message={message} delivery={delivery} />}
      {withdrawable && <Intervene kind="Withdraw" message={message} delivery={delivery} />}
    </p>
  );
}
