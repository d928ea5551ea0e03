import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Zap, ZapOff } from "lucide-react";
import { api } from "@/api/client";
import type { Conversation } from "@/api/types";
import { isChannel } from "@/data/conversations";
import type { Address } from "@/data/feeds";
import { useWorkspace } from "@/data/workspace";
import { formatNames } from "@/lib/format";
import { useSettled } from "@/lib/hooks";

const settleMs = 200;

/** Says which agents the message will wake. It asks the server, whose rules will decide. */
export function WakeLine({
  address,
  conversation,
  text,
}: {
  address: Address;
  conversation: Conversation;
  text: string;
}) {
  const { names } = useWorkspace();
  // Without an @, the words make no difference, and so need not leave the browser.
  const asked = useSettled(isChannel(conversation) && /[@＠]/.test(text) ? text : ".", settleMs);
  const enabled = text.trim() !== "" && (isChannel(conversation) || conversation.agentId !== "");
  const { data } = useQuery({
    queryKey: [address.organizationId, "gateways", "wakes", address, asked],
    queryFn: () => api.chat.previewMessage({ ...address, text: asked }),
    enabled,
    staleTime: 0,
    gcTime: 0,
    retry: false,
    placeholderData: keepPreviousData,
  });
  const woken = data?.wakes.map(({ agentId }) => names.get(agentId) ?? "an agent") ?? [];
  return (
    <p aria-live="polite" className="flex h-6 items-center gap-1.5 px-1 text-xs text-muted">
      {enabled && data && (
        <>
          {woken.length > 0 ? <Zap className="size-3 text-link" /> : <ZapOff className="size-3" />}
          <span className="truncate">
            {woken.length > 0 ? `Will wake ${formatNames(woken, 4)}` : "Won’t wake any agent"}
          </span>
        </>
      )}
    </p>
  );
}
