import { lazy, Suspense, useState } from "react";
import { useWorkspace } from "@/data/workspace";
import { useConnection } from "@/live/connection";
import { Boundary } from "@/ui/states";

const AlertBanners = lazy(() => import("./AlertBanners"));

/** Loads the banners for those who get alerts. It waits for the server, since a failed import is not tried again. */
export function HealthAlerts() {
  const { isAdmin } = useWorkspace();
  const live = useConnection((state) => state === "live");
  const [reached, setReached] = useState(live);
  if (live && !reached) setReached(true);
  if (!isAdmin || !reached) return null;
  return (
    <Boundary fallback={false}>
      <Suspense>
        <AlertBanners />
      </Suspense>
    </Boundary>
  );
}
