import type { KeyboardEvent } from "react";

export const commandKey = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

export const isTouch = () => matchMedia("(pointer: coarse)").matches;

/** Whether a key belongs to an input method. Safari ends the composition first, and only gives the code away. */
export const isComposing = ({ nativeEvent }: KeyboardEvent) => nativeEvent.isComposing || nativeEvent.keyCode === 229;

/** A touch keyboard has no Shift+Enter, so there Enter starts a line. */
export function isSubmit(event: KeyboardEvent): boolean {
  return (
    event.key === "Enter" && !event.shiftKey && !isComposing(event) && (!isTouch() || event.ctrlKey || event.metaKey)
  );
}
