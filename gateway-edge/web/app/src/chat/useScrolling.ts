import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import type { Feed } from "@/data/feed";
import type { Row } from "./rows";
import type { Jump } from "./useJump";

const endSlackPx = 32;
const readAheadPx = 2000;

const indexOf = (rows: Row[], id: string) => (id ? rows.findIndex((row) => "ids" in row && row.ids.includes(id)) : -1);

/** Holds a list at its end until the person scrolls away, follows jumps, and reads more near either edge. */
export function useScrolling(feed: Feed, rows: Row[], jump: Jump) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [start] = useState(feed.state.openedAt);
  const pinned = useRef(!start);
  const lastTop = useRef(0);
  const [atEnd, setAtEnd] = useState(!start);
  const [unreadLine, setUnreadLine] = useState<"above" | "seen">();
  const unreadIndex = rows.findIndex((row) => "ids" in row && row.startsUnread);

  function look() {
    if (!scroller.current?.clientHeight || !list.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const below = scrollHeight - clientHeight - scrollTop;
    // Growing content also leaves the end behind, so only a move upward lets go of it.
    if (below < endSlackPx) pinned.current = !feed.state.newerToken;
    else if (scrollTop < lastTop.current) pinned.current = false;
    lastTop.current = scrollTop;
    setAtEnd(pinned.current);

    const middle = rows[list.current.findItemIndex(scrollTop + clientHeight / 2)];
    feed.viewedId = !pinned.current && middle && "message" in middle ? middle.message.id : "";
    const { olderToken, newerToken, error } = feed.state;
    if (error) return;
    if (olderToken && scrollTop < readAheadPx && (!pinned.current || scrollHeight <= clientHeight))
      void feed.extend("older");
    else if (newerToken && below < readAheadPx) void feed.extend("newer");
  }

  function onScrollEnd() {
    look();
    if (!list.current || unreadIndex < 0 || unreadLine === "seen") return;
    setUnreadLine(unreadIndex < list.current.findItemIndex(list.current.scrollOffset) ? "above" : "seen");
  }

  function showUnread() {
    pinned.current = false;
    list.current?.scrollToIndex(unreadIndex);
  }

  const scrollTo = useEffectEvent((messageId: string) => {
    const index = indexOf(rows, messageId);

    pinned.current = index < 0 && !feed.state.newerToken;
    setAtEnd(pinned.current);
    if (index >= 0) list.current?.scrollToIndex(index, { align: "center" });
    else if (pinned.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  });

  const followed = useRef<Jump>(undefined);
  useLayoutEffect(() => {
    scrollTo(followed.current ? jump.messageId : start);
    followed.current = jump;
  }, [jump, start]);

  const onResize = useEffectEvent(() => {
    const element = scroller.current;
    if (!element) return;
    if (pinned.current) element.scrollTop = element.scrollHeight;
    if (element.scrollHeight <= element.clientHeight) look();
  });

  useEffect(() => {
    const observer = new ResizeObserver(() => onResize());
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return {
    scroller,
    content,
    list,
    atEnd,
    look,
    onScrollEnd,
    showUnread: unreadLine === "above" ? showUnread : undefined,
  };
}
