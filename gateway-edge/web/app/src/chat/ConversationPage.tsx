import clsx from "clsx";
import { MessageSquareOff, X } from "lucide-react";
import { lazy, Suspense, useEffect } from "react";
import { useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { Conversation } from "@/api/types";
import { isChannel, useConversations, useTitle } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { isComposing } from "@/lib/keys";
import { paths } from "@/lib/paths";
import { rememberVisit } from "@/shell/lastVisit";
import { PageHeader } from "@/shell/PageHeader";
import { IconButton } from "@/ui/Button";
import { Empty } from "@/ui/states";
import { ConversationHeader } from "./ConversationHeader";
import { Intro } from "./Intro";
import { useRoomForBoth } from "./onScreen";
import { Room } from "./Room";
import { UnreadThreads } from "./UnreadThreads";
import { useRecent } from "./useRecent";

const Stranded = lazy(() => import("./Stranded"));

export function ConversationPage({ id }: { id: string }) {
  const conversation = useConversations().find((listed) => listed.id === id);
  if (conversation) return <Open key={id} conversation={conversation} />;
  return (
    <>
      <PageHeader title="Conversation" />
      <Empty icon={MessageSquareOff} title="This conversation isn’t available">
        It may be private, or the link may be wrong.
      </Empty>
      <Suspense>
        <Stranded conversationId={id} />
      </Suspense>
    </>
  );
}

function Open({ conversation }: { conversation: Conversation }) {
  const { organizationId, userId } = useWorkspace();
  const [query] = useSearchParams();
  const threadId = query.get("thread") ?? "";
  const targetId = query.get("message") ?? "";
  const title = useTitle(conversation);
  const covered = !useRoomForBoth() && threadId !== "";
  const recent = useRecent(conversation.id);
  useEffect(() => rememberVisit(userId, organizationId, conversation.id), [userId, organizationId, conversation.id]);

  function closeThread() {
    navigate(paths.conversation(organizationId, conversation.id), { replace: true });
    requestAnimationFrame(() => document.querySelector("textarea")?.focus());
  }

  return (
    <div className="flex min-h-0 flex-1">
      <div className={clsx("flex min-w-0 flex-1 flex-col", threadId && "max-lg:hidden")}>
        <ConversationHeader conversation={conversation} />
        <UnreadThreads conversationId={conversation.id} openThreadId={threadId} />
        <Room
          conversation={conversation}
          recent={recent}
          openThreadId={threadId}
          covered={covered}
          targetId={threadId ? "" : targetId}
          placeholder={`Message ${isChannel(conversation) ? "#" : ""}${title}`}
          intro={<Intro conversation={conversation} />}
        />
      </div>
      {threadId && (
        <section
          aria-label="Thread"
          className="flex min-w-0 flex-col max-lg:flex-1 lg:w-[42%] lg:max-w-xl lg:border-l"
          onKeyDown={(event) =>
            event.key === "Escape" && !event.defaultPrevented && !isComposing(event) && closeThread()
          }
        >
          <div className="flex h-12 shrink-0 items-center gap-2 border-b pr-2.5 pl-3 md:pl-5">
            <h2 className="font-semibold">Thread</h2>
            <p className="flex-1 truncate text-muted">{title}</p>
            <IconButton icon={X} label="Close thread" onClick={closeThread} />
          </div>
          <Room
            key={threadId}
            conversation={conversation}
            recent={recent}
            threadId={threadId}
            targetId={targetId}
            placeholder="Reply in thread"
          />
        </section>
      )}
    </div>
  );
}
