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
  /** The message that was gone to. Until the person scrolls, the list moves only as its rows are laid out. */
  const heldId = useRef(start);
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
    const { olderToken, newerToken, opening, error } = feed.state;
    if (opening && !heldId.current)
      feed.viewedId = !pinned.current && middle && "message" in middle ? middle.message.id : "";
    if (error) return;
    if (olderToken && scrollTop < readAheadPx && (!pinned.current || scrollHeight <= clientHeight))
      void feed.extend("older");
    else if (newerToken && below < readAheadPx) void feed.extend("newer");
  }

  function letGo() {
    heldId.current = "";
  }

  function isInView(index: number) {
    if (!list.current) return false;
    const { scrollOffset, viewportSize, findItemIndex } = list.current;
    return findItemIndex(scrollOffset) <= index && index <= findItemIndex(scrollOffset + viewportSize);
  }

  function onScrollEnd() {
    // A screen reader or the browser's own search scrolls with no event that tells of a person.
    if (!isInView(indexOf(rows, heldId.current))) letGo();
    look();
    if (!list.current || unreadIndex < 0 || unreadLine === "seen") return;
    setUnreadLine(unreadIndex < list.current.findItemIndex(list.current.scrollOffset) ? "above" : "seen");
  }

  function showUnread() {
    letGo();
    pinned.current = false;
    list.current?.scrollToIndex(unreadIndex);
  }

  const scrollTo = useEffectEvent((messageId: string) => {
    const index = indexOf(rows, messageId);
    heldId.current = index < 0 ? "" : messageId;
    if (feed.state.opening) feed.viewedId = heldId.current;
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

  // The list scrolls to an index for as long as it measures, and an older page gives that index to another row.
  const heldIndex = indexOf(rows, heldId.current);
  useLayoutEffect(() => {
    if (heldIndex >= 0 && heldId.current) list.current?.scrollToIndex(heldIndex, { align: "center" });
  }, [heldIndex]);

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
    steering: { onWheel: letGo, onPointerDown: letGo, onKeyDownCapture: letGo },
    showUnread: unreadLine === "above" ? showUnread : undefined,
  };
}
