// The requests that do not go over the socket: pairing, and files in both directions.

import { VERSION } from "./manifest.ts";
import { CONNECTOR_KIND, describe, HOST, isRecord, isText } from "./protocol.ts";

export type Credential = { server: string; token: string; connectorId: string; organizationId: string };

export type Attachment = { name: string; type?: string; content: Uint8Array<ArrayBuffer> };

const REQUEST_MS = 30_000;
const DOWNLOAD_MS = 300_000;

/** Gives the one spelling of a server's address, or says why it cannot be used. */
export function serverAddress(typed: string): string {
  const url = URL.parse(typed.trim());
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new Error("The server's address must start with https://, as in https://chat.example.org.");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new Error("The server's address cannot have a user name, a password, a ? or a #.");
  }
  if (url.protocol === "http:" && !/^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname)) {
    throw new Error("Plain HTTP is allowed only to this computer (localhost, 127.0.0.1 or [::1]). Use https://.");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

// A redirect could lead the code or the credential to another host, or to plain HTTP.
function request(server: string, path: string, options: RequestInit): Promise<Response> {
  return fetch(`${server}/api/connector/${path}`, {
    redirect: "manual",
    signal: AbortSignal.timeout(REQUEST_MS),
    ...options,
  });
}

async function fields(response: Response): Promise<Record<string, unknown>> {
  const body: unknown = await response.json().catch(() => undefined);
  return isRecord(body) ? body : {};
}

const PAIRING_FAULTS: Record<number, string> = {
  404: "The setup code is unknown, used or replaced. Make a new one in Holdfast.",
  410: "The setup code has expired. Make a new one in Holdfast.",
  426: "This plugin is too old for the server. Install the one that the server hands out.",
  429: "Too many wrong codes came from this address. Try again in a minute.",
};

export async function pair(server: string, code: string): Promise<Credential> {
  const response = await request(server, "bootstrap", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ code, plugin_version: VERSION, host_api_version: HOST, connector_kind: CONNECTOR_KIND }),
  }).catch((error: unknown) => {
    const hint = /certificate/i.test(describe(error)) ? " For a private authority, set NODE_EXTRA_CA_CERTS." : "";
    throw new Error(`Cannot reach ${server} (${describe(error)}).${hint}`);
  });
  const { connector_token: token, connector_id: connectorId, org_id: organizationId } = await fields(response);
  if (response.ok && isText(token) && isText(connectorId) && isText(organizationId)) {
    return { server, token, connectorId, organizationId };
  }
  throw new Error(PAIRING_FAULTS[response.status] ?? `${server} gave no credential (HTTP ${response.status}).`);
}

export function authorization({ token }: Credential): Record<string, string> {
  return { authorization: `Bearer ${token}` };
}

/** Gives the file's id, or the server's reason for refusing it. It throws if trying again may help. */
export async function upload(
  credential: Credential,
  place: Record<string, string>,
  file: Attachment,
): Promise<{ id: string } | { refused: string }> {
  const body = new FormData();
  body.set("file", new Blob([file.content], { type: file.type }), file.name);
  const response = await request(credential.server, `files?${new URLSearchParams(place)}`, {
    method: "POST",
    headers: authorization(credential),
    body,
  });
  const { file_id: id, code } = await fields(response);
  if (response.ok && isText(id)) return { id };
  if ([429, 502, 503, 504].includes(response.status)) throw new Error(`an upload got HTTP ${response.status}`);
  return { refused: isText(code) ? code : `HTTP ${response.status}` };
}

export async function download(credential: Credential, eventId: string, fileId: string): Promise<Buffer> {
  const path = `files/${encodeURIComponent(fileId)}?${new URLSearchParams({ event_id: eventId })}`;
  const response = await request(credential.server, path, {
    headers: authorization(credential),
    signal: AbortSignal.timeout(DOWNLOAD_MS),
  });
  const content = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`the download got HTTP ${response.status}`);
  return content;
}
