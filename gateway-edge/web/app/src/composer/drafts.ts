import { useState } from "react";
import { create } from "zustand";
import { type Address, keyOf } from "@/data/feeds";
import { useWorkspace } from "@/data/workspace";
import { forget, load, save } from "@/lib/storage";

const useDraftChanges = create<number>(() => 0);

export const draftKey = (userId: string, address: Address, part: "text" | "files") =>
  `${userId}/draft/${keyOf(address)}/${part}`;

export function saveDraft(key: string, value: string | unknown[]) {
  if (value.length > 0) save(key, value);
  else forget(key);
}

/** A composer's text, which waits in this browser until it is sent. */
export function useDraft(address: Address) {
  const key = draftKey(useWorkspace().userId, address, "text");
  const [text, setText] = useState(() => load<string>(key) ?? "");
  function change(next: string) {
    setText(next);
    saveDraft(key, next);
    if (!next || !text) useDraftChanges.setState((changes) => changes + 1, true);
  }
  return [text, change] as const;
}

export function useHasDraft(conversationId: string): boolean {
  const { organizationId, userId } = useWorkspace();
  const key = draftKey(userId, { organizationId, conversationId, threadId: "" }, "text");
  return useDraftChanges(() => load(key) !== undefined);
}
