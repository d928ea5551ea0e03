import { lazy } from "react";
import { api } from "@/api/client";
import type { Delivery, Message } from "@/api/types";
import { useWorkspace } from "@/data/workspace";
import { openDialog } from "@/ui/Dialog";
import { attempt } from "@/ui/toast";

const TimelineDialog = lazy(() => import("./TimelineDialog"));

export function showTimeline(message: Message) {
  openDialog(<TimelineDialog messageId={message.id} />);
}

interface Props {
  kind: "Retry" | "Stop" | "Withdraw";
  message: Message;
  delivery: Delivery;
}

/** Shown only to those who may use it: the message's author, Owners and Admins. */
export function Intervene({ kind, message, delivery }: Props) {
  const { organizationId, userId, isAdmin } = useWorkspace();
  if (message.authorId !== userId && !isAdmin) return null;
  const call = kind === "Retry" ? api.chat.retryDelivery : api.chat.stopDelivery;
  const request = { organizationId, conversationId: message.conversationId, deliveryId: delivery.id };
  return (
    <button type="button" className="link shrink-0 pointer-coarse:py-1" onClick={() => attempt(call(request))}>
      {kind}
    </button>
  );
}
