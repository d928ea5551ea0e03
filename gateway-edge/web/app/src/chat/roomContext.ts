import { createContext, use } from "react";
import type { Address } from "@/data/feeds";

/** What every message in one list has in common. */
export interface Room extends Address {
  /** Nothing in it can be changed. */
  frozen: boolean;
  /** The person may remove what others wrote. */
  moderated: boolean;
  editingId: string;
  setEditingId: (id: string) => void;
}

export const RoomContext = createContext<Room | undefined>(undefined);

export function useRoom(): Room {
  const room = use(RoomContext);
  if (!room) throw new Error("no conversation is open");
  return room;
}
