import { create } from "zustand";
import { type Address, keyOf } from "@/data/feeds";
import { useWorkspace } from "@/data/workspace";
import { forget, keysUnder, load, onChangeElsewhere, save } from "@/lib/storage";

// What is being written waits in this browser, and is the same in all its tabs. An empty part is not kept.

type Part = string | unknown[];

/** What has been read from storage, and what had no room there. */
const known = new Map<string, Part | undefined>();
const useChanges = create<number>(() => 0);
const announce = () => useChanges.setState((changes) => changes + 1, true);

onChangeElsewhere("", (key) => known.delete(key) && announce());

export const draftKey = (userId: string, address: Address, part: "text" | "files" | "editing" | `edit/${string}`) =>
  `${userId}/draft/${keyOf(address)}/${part}`;

export function readDraft<T extends Part>(key: string) {
  if (!known.has(key)) known.set(key, load<T>(key));
  return known.get(key) as T | undefined;
}

export function saveDraft(key: string, value: Part) {
  if (value.length > 0) save(key, value);
  else forget(key);
  known.set(key, value.length > 0 ? value : undefined);
  announce();
}

export const useDraftPart = <T extends Part>(key: string) => useChanges(() => readDraft<T>(key));

/** A composer's text. */
export function useDraft(address: Address) {
  const key = draftKey(useWorkspace().userId, address, "text");
  return [useDraftPart<string>(key) ?? "", (text: string) => saveDraft(key, text)] as const;
}

export function useHasDraft(conversationId: string): boolean {
  const { organizationId, userId } = useWorkspace();
  const key = draftKey(userId, { organizationId, conversationId, threadId: "" }, "text");
  return useChanges(() => readDraft(key) !== undefined);
}

/** The texts in the composers of a conversation and its threads. */
export function useDraftsIn(conversationId: string) {
  const { userId } = useWorkspace();
  useChanges();
  return keysUnder(`${userId}/draft/${conversationId}/`)
    .filter((key) => key.endsWith("/text"))
    .map((key) => ({ key, text: readDraft<string>(key) ?? "" }));
}
