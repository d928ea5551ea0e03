import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { Virtualizer } from "virtua";
import { useStore } from "zustand";
import type { Feed } from "@/data/feed";
import { Button } from "@/ui/Button";
import { Announcer } from "./Announcer";
import { MessageItem } from "./MessageItem";
import { useRoom } from "./roomContext";
import type { Row } from "./rows";
import { UnsentItem } from "./UnsentItem";
import type { Jump } from "./useJump";
import { useScrolling } from "./useScrolling";

interface Props {
  feed: Feed;
  rows: Row[];
  jump: Jump;
  onJumpToEnd: () => void;
  onAtEndChange: (atEnd: boolean) => void;
  /** Stands above the first row, once there is nothing older. */
  children: ReactNode;
}

/** Renders only the rows near the viewport, so its cost does not depend on the length of the history. */
export function MessageList({ feed, rows, jump, onJumpToEnd, onAtEndChange, children }: Props) {
  const { threadId, editingId } = useRoom();
  const { olderToken, opening, error } = useStore(feed.store);
  const { scroller, content, list, atEnd, look, onScrollEnd, steering, showUnread } = useScrolling(feed, rows, jump);
  const grewAtStart = useGrewAtStart(rows);
  const editingIndex = editingId ? rows.findIndex(({ key }) => key === editingId) : -1;
  useEffect(() => onAtEndChange(atEnd), [atEnd, onAtEndChange]);

  const head = olderToken ? (
    <p className="py-4 text-center text-xs text-muted">{error ? "" : "Loading earlier messages…"}</p>
  ) : (
    children
  );
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <section
        ref={scroller}
        aria-label={threadId ? "Thread messages" : "Messages"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the arrow keys lead from it to each message
        tabIndex={0}
        onKeyDown={moveFocus}
        {...steering}
        className="flex flex-1 flex-col overflow-x-hidden overflow-y-auto overscroll-contain [overflow-anchor:none] focus-visible:-outline-offset-2"
      >
        {rows.length === 0 && <div className="flex flex-1 flex-col justify-end">{head}</div>}
        <div ref={content} className={threadId || rows.length === 0 ? undefined : "mt-auto"}>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows}
            shift={grewAtStart}
            bufferSize={400}
            keepMounted={editingIndex < 0 ? undefined : [editingIndex]}
            onScroll={look}
            onScrollEnd={onScrollEnd}
          >
            {(row, index) => (
              <div key={row.key}>
                {index === 0 && head}
                {renderRow(row, jump)}
              </div>
            )}
          </Virtualizer>
        </div>
      </section>
      <div className="pointer-events-none absolute inset-x-0 bottom-0 flex justify-center gap-2 *:pointer-events-auto *:rounded-full *:shadow-float">
        {Boolean(error) && opening > 0 && (
          <Button onClick={() => void feed.catchUp()}>Couldn’t load more. Try again</Button>
        )}
        {!atEnd && opening > 0 && (
          <Button className="animate-late" onClick={onJumpToEnd}>
            <ArrowDown /> Jump to latest
          </Button>
        )}
      </div>
      {showUnread && (
        <Button className="absolute top-2 z-10 self-center rounded-full shadow-float" onClick={showUnread}>
          <ArrowUp /> Earlier unread messages
        </Button>
      )}
      <Announcer newest={feed.state.newerToken ? undefined : feed.state.messages.at(-1)} />
    </div>
  );
}

function renderRow(row: Row, jump: Jump) {
  if ("unsent" in row) return <UnsentItem unsent={row.unsent} continues={row.continues} />;
  // Without the array, which is new each time, a row that has not changed is not rendered again.
  const { key: _, ids, ...rest } = row;
  return <MessageItem {...rest} partsHeld={ids.length} targeted={ids.includes(jump.messageId)} />;
}

/** Whether the last change of `rows` added some at the start, where the list must make room unnoticed. */
function useGrewAtStart(rows: Row[]): boolean {
  const [last, setLast] = useState({ rows, grew: false });
  if (last.rows === rows) return last.grew;
  const grew = last.rows[0]?.key !== rows[0]?.key && last.rows.at(-1)?.key === rows.at(-1)?.key;
  setLast({ rows, grew });
  return grew;
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const articles = [...event.currentTarget.querySelectorAll("article")];
  const index = articles.indexOf(event.target as HTMLElement);
  if (!step || event.altKey || (index < 0 && event.target !== event.currentTarget)) return;
  event.preventDefault();
  const { bottom } = event.currentTarget.getBoundingClientRect();
  const next =
    index < 0 ? articles.findLast((article) => article.getBoundingClientRect().top < bottom) : articles[index + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
