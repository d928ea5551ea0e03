import type { CallOptions } from "@connectrpc/connect";
import { api } from "@/api/client";
import { msOf } from "@/lib/format";
import { paths } from "@/lib/paths";
import { shellWord } from "@/lib/text";

export interface Pairing {
  connectorId: string;
  code: string;
  serverUrl: string;
  expiresAtMs: number;
}

// Kept for this tab only, so that a reload does not cost the code.
const storageKey = "holdfast/pairing";

/** Gets a setup code for a new Gateway or an old one, and gives the path of the page that shows it. */
export async function startPairing(
  request: { organizationId: string; name?: string; connectorId?: string },
  options?: CallOptions,
) {
  const { connectorId, code, serverUrl, expiresAt } = await api.connectors.createSetupCode(request, options);
  const pairing: Pairing = { connectorId, code, serverUrl, expiresAtMs: msOf(expiresAt) };
  sessionStorage.setItem(storageKey, JSON.stringify(pairing));
  return paths.page(request.organizationId, `connect?gateway=${connectorId}`);
}

export function pairingOf(connectorId: string): Pairing | undefined {
  const pairing = JSON.parse(sessionStorage.getItem(storageKey) ?? "null") as Pairing | null;
  return pairing?.connectorId === connectorId ? pairing : undefined;
}

export const kinds = { program: "A program", model: "A model", openclaw: "OpenClaw" };

export type Kind = keyof typeof kinds;

export interface Details {
  agent: string;
  exec: string;
  endpoint: string;
  model: string;
}

export function commandOf(kind: Kind, { serverUrl, code, connectorId }: Pairing, details: Details): string {
  const command = (start: string, flags: Record<string, string>) =>
    [start, ...Object.entries(flags).map(([flag, value]) => `--${flag} ${shellWord(value.trim())}`)].join(" \\\n  ");
  if (kind === "openclaw")
    return [
      `curl -fO ${shellWord(`${serverUrl}/openclaw/holdfast-openclaw.tgz`)}`,
      "openclaw plugins install --force --accept-capabilities ./holdfast-openclaw.tgz",
      command("openclaw channels add", { channel: "holdfast", server: serverUrl, "setup-code": code }),
      "openclaw gateway restart",
    ].join("\n");
  const backEnd: Record<string, string> =
    kind === "program" ? { exec: details.exec } : { openai: details.endpoint, model: details.model };
  return command("holdfast connect", {
    server: serverUrl,
    "setup-code": code,
    state: `holdfast-gateway-${connectorId}`,
    agent: details.agent,
    ...backEnd,
  });
}
