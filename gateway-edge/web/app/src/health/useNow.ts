import { useEffect, useState } from "react";
import { serverNow } from "@/api/clock";
import { useConnection } from "@/live/connection";

const tickMs = 5000;

/** The server's time, which asks it nothing. It stands still while no push could tell of a change. */
export function useNow(): number {
  const [now, setNow] = useState(serverNow);
  const live = useConnection((state) => state === "live");
  useEffect(() => {
    if (!live) return undefined;
    const timer = setInterval(() => setNow(serverNow()), tickMs);
    return () => clearInterval(timer);
  }, [live]);
  return now;
}
