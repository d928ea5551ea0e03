import { useEffect, useReducer } from "react";
import { serverNow } from "@/api/clock";
import type { Delivery } from "@/api/types";
import { useConnection } from "@/live/connection";
import { deadlineOf } from "./standing";

const timerMaxMs = 2 ** 31 - 1;

/** Tells which turns have run out of time, and renders again at the moment that another does. */
export function useOverdue(deliveries: Delivery[]): (delivery: Delivery) => boolean {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  // Without pushes, a turn may have made progress that this tab has not heard of.
  const live = useConnection((state) => state === "live");
  const now = serverNow();
  const deadline = (delivery: Delivery) => deadlineOf(delivery) ?? Number.POSITIVE_INFINITY;
  const next = Math.min(...deliveries.map(deadline).filter((at) => at > now));
  useEffect(() => {
    if (!Number.isFinite(next)) return undefined;
    const timer = setTimeout(tick, Math.min(next - now, timerMaxMs));
    return () => clearTimeout(timer);
  }, [next, now]);
  return (delivery) => live && deadline(delivery) <= now;
}
