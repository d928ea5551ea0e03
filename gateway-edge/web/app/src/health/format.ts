import type { Usage, VersionChange, Versions } from "@/gen/holdfast/v1/health_pb";
import { formatBytes, formatDuration } from "@/lib/format";

const dayMs = 86_400_000;
const dollars = { style: "currency", currency: "USD" } as const;
const cents = new Intl.NumberFormat(undefined, dollars);
const partsOfCents = new Intl.NumberFormat(undefined, { ...dollars, maximumSignificantDigits: 2 });
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const share = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 2 });

export const formatCost = (usd: number) => (usd > 0 && usd < 0.1 ? partsOfCents : cents).format(usd);
export const formatCompact = (n: number | bigint) => compact.format(n);
export const formatSeconds = (seconds: number) => formatDuration(seconds * 1000);

/** It never rounds up to 100%, which would hide a short outage. */
export const formatShare = (part: number) => share.format(part < 1 ? Math.min(part, 0.9999) : 1);

export function formatAge(ms: number): string {
  if (ms < 10_000) return `${Math.max(1, Math.round(ms / 1000))} s`;
  return ms < 3 * dayMs ? formatDuration(ms) : `${Math.round(ms / dayMs)} days`;
}

export const formatMemory = (bytes: bigint) =>
  bytes < 2 ** 30 ? formatBytes(Number(bytes)) : `${Number((Number(bytes) / 2 ** 30).toFixed(1))} GB`;

export const tokensOf = (usage?: Usage) =>
  usage ? Number(usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens) : 0;

export function namesOf(versions?: Versions): string[] {
  const { kind, plugin, openclaw } = versions ?? {};
  return [openclaw && `OpenClaw ${openclaw}`, plugin && `${kind || "Plugin"} ${plugin}`].filter(
    (name) => name,
  ) as string[];
}

/** "OpenClaw 2026.9.8 → OpenClaw 2026.10.1", without what stayed the same. */
export function formatChange({ from, to }: VersionChange): string {
  const only = (these: string[], others: string[]) =>
    these.filter((name) => !others.includes(name)).join(", ") || "none reported";
  return `${only(namesOf(from), namesOf(to))} → ${only(namesOf(to), namesOf(from))}`;
}
