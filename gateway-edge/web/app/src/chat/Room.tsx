import { Code } from "@connectrpc/connect";
import { MessageSquareOff, Paperclip } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { useStore } from "zustand";
import { hasCode } from "@/api/errors";
import { type Conversation, type Message, MessageKind } from "@/api/types";
import { Composer } from "@/composer/Composer";
import { draftKey, saveDraft, useDraftPart } from "@/composer/drafts";
import { useUploads } from "@/composer/useUploads";
import { isChannel } from "@/data/conversations";
import { useFeed } from "@/data/feeds";
import { useOutbox } from "@/data/outbox";
import { useWorkspace, type Workspace } from "@/data/workspace";
import { Thinking } from "@/delivery/Thinking";
import { Empty, Failure } from "@/ui/states";
import { MessageList } from "./MessageList";
import { RoomContext } from "./roomContext";
import { toRows, withUnsent } from "./rows";
import { Skeleton } from "./Skeleton";
import { useCollectReplies } from "./UnreadThreads";
import { useFileDrop } from "./useFileDrop";
import { useJump } from "./useJump";
import { useMarkRead, useUnreadAfter } from "./useMarkRead";

interface Props {
  conversation: Conversation;
  /** The conversation's newest messages, in threads or not. */
  recent?: Message[];
  threadId?: string;
  /** For the main line: the thread that is open, and whether that hides it. */
  openThreadId?: string;
  covered?: boolean;
  /** A message to go to. */
  targetId: string;
  placeholder: string;
  /** What stands above the very first message. */
  intro?: ReactNode;
}

function whyFrozen(conversation: Conversation, { organization }: Workspace): string | undefined {
  if (organization.archived) return "This organization is archived. It can be read, but not added to.";
  if (organization.suspended) return "Sending is paused in this organization.";
  return conversation.archived ? "This conversation is archived. It can be read, but not added to." : undefined;
}

const none: Message[] = [];

const noThread = (
  <Empty icon={MessageSquareOff} title="This thread isn’t available">
    It may have expired, or the link may be wrong.
  </Empty>
);

/** A list of messages with its composer: a conversation's main line, or a thread. Key it by both ids. */
export function Room(props: Props) {
  const {
    conversation,
    recent = none,
    threadId = "",
    openThreadId,
    covered = false,
    targetId,
    placeholder,
    intro,
  } = props;
  const workspace = useWorkspace();
  const { organizationId, userId, role } = workspace;
  const address = useMemo(
    () => ({ organizationId, conversationId: conversation.id, threadId }),
    [organizationId, conversation.id, threadId],
  );
  const feed = useFeed(address);
  const { messages, opening, newerToken, error } = useStore(feed.store);
  const outbox = useOutbox(({ unsent }) => unsent);
  const uploads = useUploads(address);
  const input = useRef<HTMLTextAreaElement>(null);
  const editingKey = draftKey(userId, address, "editing");
  const editingId = useDraftPart<string>(editingKey) ?? "";
  const setEditingId = useCallback((id: string) => saveDraft(editingKey, id), [editingKey]);
  const [atEnd, setAtEnd] = useState(false);
  const unreadAfter = useUnreadAfter(conversation, covered);

  const gone = threadId !== "" && !opening && hasCode(error, Code.NotFound, Code.InvalidArgument);
  const frozen = whyFrozen(conversation, workspace);
  const closed =
    frozen ?? (role < conversation.postingRole ? "Your role can read this channel, but not post in it." : undefined);
  const moderated = isChannel(conversation) ? workspace.isAdmin : conversation.agentId !== "";
  const room = useMemo(
    () => ({ ...address, frozen: Boolean(frozen), moderated, editingId, setEditingId }),
    [address, frozen, moderated, editingId, setEditingId],
  );
  const elsewhere = useMemo(() => {
    const woke = recent.filter((message) => message.threadId !== threadId && message.deliveries.length > 0);
    const held = new Set(woke.length > 0 ? messages.map(({ id }) => id) : []);
    return woke.filter(({ id }) => !held.has(id));
  }, [recent, messages, threadId]);
  const inClosedThreads = threadId ? [] : elsewhere.filter((message) => message.threadId !== openThreadId);
  const stored = useMemo(
    () => toRows(messages, userId, threadId ? undefined : unreadAfter, elsewhere),
    [messages, userId, threadId, unreadAfter, elsewhere],
  );
  const rows = useMemo(() => {
    const waiting = outbox.filter(
      (unsent) => unsent.conversationId === address.conversationId && unsent.threadId === address.threadId,
    );
    return newerToken ? stored : withUnsent(stored, waiting, userId);
  }, [stored, outbox, newerToken, address, userId]);

  const drop = useFileDrop(closed || gone ? undefined : uploads.add);
  const { jump, jumpToEnd } = useJump(feed, address, targetId);
  useCollectReplies(conversation, messages, opening > 0 && !threadId);
  useMarkRead(conversation, atEnd && opening > 0 && !threadId && !covered);

  useEffect(() => (editingId ? () => input.current?.focus() : undefined), [editingId]);

  function editLast() {
    const last = messages.findLast(
      ({ authorId, kind, removed }) => authorId === userId && kind === MessageKind.PERSON && !removed,
    );
    if (last) setEditingId(last.id);
  }

  const unopened = error ? <Failure error={error} retry={() => void feed.catchUp()} /> : <Skeleton />;
  return (
    <RoomContext value={room}>
      <div className="relative flex min-h-0 flex-1 flex-col" {...drop.handlers}>
        <MessageList key={opening} feed={feed} rows={rows} jump={jump} onJumpToEnd={jumpToEnd} onAtEndChange={setAtEnd}>
          {opening ? intro : gone ? noThread : unopened}
        </MessageList>
        <div className="px-3 pb-[max(0.25rem,env(safe-area-inset-bottom))] md:px-5">
          <Thinking messages={[...messages, ...inClosedThreads]} threadId={threadId} />
          {closed ? (
            <p className="mb-4 rounded-xl border bg-sunken px-4 py-3 text-center text-muted">{closed}</p>
          ) : (
            !gone && (
              <Composer
                ref={input}
                address={address}
                conversation={conversation}
                placeholder={placeholder}
                uploads={uploads}
                onSent={jumpToEnd}
                onEditLast={editLast}
              />
            )
          )}
        </div>
        {drop.hovering && (
          <p className="pointer-events-none absolute inset-2 z-20 flex items-center justify-center gap-2 rounded-xl border-2 border-dashed border-link bg-surface/90 text-base font-medium text-link">
            <Paperclip /> Drop files to attach them
          </p>
        )}
      </div>
    </RoomContext>
  );
}
