import type { ComponentType } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { useOutbox } from "@/data/outbox";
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

/** A refused message shows in its own place, where the person may no longer be. */
function Refused() {
  const { organizationId } = useWorkspace();
  const [path] = useLocation();
  const openThreadId = useSearchParams()[0].get("thread") ?? "";
  const refused = useOutbox(({ unsent }) => unsent).find(
    (message) =>
      message.refusal &&
      message.organizationId === organizationId &&
      (path !== paths.conversation(organizationId, message.conversationId) || message.threadId !== openThreadId),
  );
  if (!refused) return null;
  return (
    <Banner tone="warn">
      A message of yours wasn’t sent. {refused.refusal}
      <Link href={paths.conversation(organizationId, refused.conversationId, { thread: refused.threadId })}>
        Show it
      </Link>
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
export const banners: Record<string, ComponentType> = { Reconnecting, Refused, HealthAlerts, RetentionUnchosen };
