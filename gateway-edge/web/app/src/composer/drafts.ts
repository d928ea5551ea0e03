import { useState } from "react";
import { create } from "zustand";
import { type Address, keyOf } from "@/data/feeds";
import { useWorkspace } from "@/data/workspace";
import { forget, load, save } from "@/lib/storage";

const useDraftChanges = create<number>(() => 0);

const draftKey = (userId: string, address: Address, part: string) => `${userId}/draft/${keyOf(address)}/${part}`;

/** State that waits in this browser until it is sent: a draft's text, or its files. */
export function useDraft<Value extends { length: number }>(address: Address, part: "text" | "files", empty: Value) {
  const key = draftKey(useWorkspace().userId, address, part);
  const [value, setValue] = useState(() => load<Value>(key) ?? empty);
  function change(next: Value) {
    setValue(next);
    if (next.length > 0) save(key, next);
    else forget(key);
    if (next.length === 0 || value.length === 0) useDraftChanges.setState((changes) => changes + 1, true);
  }
  return [value, change] as const;
}

export function useHasDraft(conversationId: string): boolean {
  const { organizationId, userId } = useWorkspace();
  return useDraftChanges(
    () => load(draftKey(userId, { organizationId, conversationId, threadId: "" }, "text")) !== undefined,
  );
}
