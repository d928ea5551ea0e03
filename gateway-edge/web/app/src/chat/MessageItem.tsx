import clsx from "clsx";
import { CornerDownRight, MessagesSquare, TriangleAlert } from "lucide-react";
import { memo, useState } from "react";
import { Link } from "wouter";
import { type Chip, type Message, MessageKind } from "@/api/types";
import { useName } from "@/data/workspace";
import { ChipBadge, DeliveryStatus } from "@/delivery/DeliveryStatus";
import { count, formatDay, formatRecent, msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { Markdown } from "@/markdown/Markdown";
import { plainText } from "@/markdown/parse";
import { Attachments } from "./Attachments";
import { MessageActions } from "./MessageActions";
import { MessageEditor } from "./MessageEditor";
import { MessageFrame } from "./MessageFrame";
import { Reactions } from "./Reactions";
import { useRoom } from "./roomContext";
import type { MessageRow } from "./rows";

type Props = Omit<MessageRow, "key" | "ids"> & { partsHeld: number; targeted: boolean };

export const isByAgent = ({ kind }: Message) => kind !== MessageKind.PERSON && kind !== MessageKind.SYSTEM;

export const MessageItem = memo(function MessageItem(props: Props) {
  const { message, startsDay, startsUnread, continues, queued, threadChip, question, partsHeld, targeted } = props;
  const { threadId, editingId } = useRoom();
  // The toolbar is costly, so only the row that is in use has one.
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const [held, setHeld] = useState(false);
  const editing = editingId === message.id;
  const atMs = msOf(message.createdAt);
  return (
    <>
      {(startsDay || startsUnread) && (
        <Divider
          label={[startsDay && formatDay(atMs), startsUnread && "New messages"].filter(Boolean).join(" · ")}
          unread={startsUnread}
        />
      )}
      <MessageFrame
        authorId={message.authorId}
        byAgent={isByAgent(message)}
        atMs={atMs}
        continues={continues}
        aria-current={targeted || undefined}
        className={clsx(held && "bg-sunken", "aria-[current]:bg-warn-soft/60")}
        onPointerEnter={({ pointerType }) => setHovered(pointerType === "mouse")}
        onPointerLeave={() => setHovered(false)}
        onFocus={() => setFocused(true)}
        onBlur={({ currentTarget, relatedTarget }) => setFocused(currentTarget.contains(relatedTarget))}
      >
        {(hovered || focused || held) && !editing && !message.removed && (
          <MessageActions message={message} onHold={setHeld} shy={!hovered && !held} />
        )}
        {question && !question.removed && <Question message={question} />}
        {editing ? <MessageEditor message={message} /> : <Body message={message} />}
        {partsHeld < message.parts && !message.removed && (
          <p className="text-xs text-muted">
            Showing {partsHeld} of this reply’s {message.parts} parts
          </p>
        )}
        <Attachments files={message.files} />
        <Reactions message={message} />
        {message.deliveries.length > 0 && !message.removed && <DeliveryStatus message={message} queued={queued} />}
        {(message.threadReplyCount > 0 || message.threadId) && !threadId && (
          <ThreadLink message={message} chip={threadChip} />
        )}
      </MessageFrame>
      {message.id === threadId && message.threadReplyCount > 0 && (
        <Divider label={count(message.threadReplyCount, "reply", "replies")} />
      )}
    </>
  );
});

function Divider({ label, unread }: { label: string; unread?: boolean }) {
  const line = <span className={clsx("h-px flex-1", unread ? "bg-link/50" : "bg-line")} />;
  return (
    <div
      className={clsx(
        "flex items-center gap-3 px-3 pt-4 text-xs font-medium md:px-5",
        unread ? "text-link" : "text-muted",
      )}
    >
      {line}
      {label}
      {line}
    </div>
  );
}

function Body({ message: { kind, text, removed, editedAt } }: { message: Message }) {
  if (removed) return <p className="text-message text-muted italic">This message was removed.</p>;
  if (kind === MessageKind.NOTICE) {
    return (
      <p className="my-0.5 flex w-fit gap-2 rounded-lg border px-3 py-2 text-soft">
        <TriangleAlert className="mt-0.5 text-warn" />
        {text}
      </p>
    );
  }
  return (
    <div
      className={clsx("overflow-clip", (kind === MessageKind.PROGRESS || kind === MessageKind.SYSTEM) && "text-muted")}
    >
      <Markdown text={text} />
      {editedAt && (
        <p title={formatRecent(msOf(editedAt))} className="w-fit text-xs text-muted">
          Edited
        </p>
      )}
    </div>
  );
}

function Question({ message }: { message: Message }) {
  const { organizationId, conversationId, threadId } = useRoom();
  return (
    <Link
      href={paths.conversation(organizationId, conversationId, { thread: threadId, message: message.id })}
      className="flex items-center gap-1.5 py-0.5 text-[0.8125rem] text-muted hover:text-ink"
    >
      <CornerDownRight className="size-3.5" />
      <bdi className="max-w-40 shrink-0 truncate font-medium">{useName(message.authorId)}</bdi>
      <span className="truncate">{plainText(message.text.slice(0, 300))}</span>
    </Link>
  );
}

function ThreadLink({ message, chip }: { message: Message; chip: Chip | undefined }) {
  const { organizationId, conversationId } = useRoom();
  return (
    <Link
      href={paths.conversation(organizationId, conversationId, { thread: message.threadId || message.id })}
      className="mt-0.5 -ml-1.5 flex w-fit items-center gap-1.5 rounded-lg px-1.5 py-1 text-[0.8125rem] hover:bg-hover"
    >
      <MessagesSquare className="text-link" />
      {message.threadId ? (
        <span className="text-link">In a thread whose first message has expired</span>
      ) : (
        <>
          <span className="font-medium text-link">{count(message.threadReplyCount, "reply", "replies")}</span>
          <span className="text-muted">{formatRecent(msOf(message.lastThreadReplyAt))}</span>
        </>
      )}
      {chip && <ChipBadge chip={chip} />}
    </Link>
  );
}
