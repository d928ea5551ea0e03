import { useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api } from "@/api/client";
import { isHidden } from "@/api/errors";
import type { Feed } from "@/data/feed";
import type { Address } from "@/data/feeds";
import { paths } from "@/lib/paths";
import { toast } from "@/ui/toast";

/** A wish to scroll to a message, or to the end. Each new object is followed once. */
export interface Jump {
  messageId: string;
}

/** Opens a feed, and brings it to the message that the address bar names. */
export function useJump(feed: Feed, address: Address, targetId: string) {
  const [jump, setJump] = useState<Jump>({ messageId: targetId });
  // After Back, the place where the person was counts for more than the message that first led there.
  const passedId = useRef(feed.viewedId && targetId);

  useEffect(() => {
    if (targetId !== passedId.current) passedId.current = "";
    const holdsTarget = () => feed.state.messages.some(({ id }) => id === targetId);
    if (targetId === passedId.current) {
      if (!feed.state.opening) void feed.catchUp();
      return undefined;
    }
    let current = true;
    void (async () => {
      if (!holdsTarget()) await feed.open(targetId);
      if (!current) return;
      if (holdsTarget()) return setJump({ messageId: targetId });
      if (feed.state.error && !isHidden(feed.state.error)) return;
      void feed.open();
      await lookElsewhere(address, targetId);
    })();
    return () => {
      current = false;
    };
  }, [feed, address, targetId]);

  function jumpToEnd() {
    if (targetId)
      navigate(paths.conversation(address.organizationId, address.conversationId, { thread: address.threadId }), {
        replace: true,
      });
    if (feed.state.newerToken) void feed.open();
    setJump({ messageId: "" });
  }

  return { jump, jumpToEnd };
}

/** A link may leave out the thread that its message is in. */
async function lookElsewhere({ organizationId, threadId }: Address, messageId: string) {
  const trace = await api.chat.traceMessage({ organizationId, messageId }).catch(() => undefined);
  if (trace?.message && trace.message.threadId !== threadId)
    navigate(paths.message(organizationId, trace.message), { replace: true });
  else toast("That message is no longer here.", true);
}
