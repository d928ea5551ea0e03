import type { ComponentType } from "react";
import { Link } from "wouter";
import { useWorkspace } from "@/data/workspace";
import { HealthAlerts } from "@/health/HealthAlerts";
import { useSettled } from "@/lib/hooks";
import { paths } from "@/lib/paths";
import { reconnectNow, useConnection } from "@/live/connection";
import { Banner } from "@/ui/Note";

// A blip should alarm nobody.
const patienceMs = 1500;

function Reconnecting() {
  const lost = useConnection((state) => state === "lost");
  if (!useSettled(lost, patienceMs, false) || !lost) return null;
  return (
    <Banner tone="warn">
      Reconnecting… What you write is kept.
      <button type="button" onClick={reconnectNow}>
        Try now
      </button>
    </Banner>
  );
}

function RetentionUnchosen() {
  const { organization, isOwner } = useWorkspace();
  if (!isOwner || organization.retention || organization.archived) return null;
  return (
    <Banner>
      How long should messages be kept? Until you choose, none are deleted.
      <Link href={paths.settings(organization.id, "retention")}>Choose</Link>
    </Banner>
  );
}

/** Shown above every page, in this order. Each renders a Banner, or nothing. */
export const banners: Record<string, ComponentType> = { Reconnecting, HealthAlerts, RetentionUnchosen };
