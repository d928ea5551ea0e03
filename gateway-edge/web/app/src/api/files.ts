import { fromJsonString } from "@bufbuild/protobuf";
import { access, shown, userHeader } from "./client";
import { FileSchema, type File as StoredFile } from "./types";

export function fileUrl(organizationId: string, fileId: string): string {
  return `/files/${encodeURIComponent(organizationId)}/${encodeURIComponent(fileId)}`;
}

interface UploadOptions {
  organizationId: string;
  conversationId: string;
  signal: AbortSignal;
  onProgress: (share: number) => void;
}

/** Uses XMLHttpRequest, since fetch reports no progress. */
export async function upload(
  file: File,
  { organizationId, conversationId, signal, onProgress }: UploadOptions,
): Promise<StoredFile> {
  const request = new XMLHttpRequest();
  request.open("POST", `/files/${organizationId}?${new URLSearchParams({ conversationId, name: file.name })}`);
  request.setRequestHeader(userHeader, shown.userId);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  if (request.status >= 200 && request.status < 300) {
    return fromJsonString(FileSchema, request.responseText, { ignoreUnknownFields: true });
  }
  if (request.status === 401) access.dispatchEvent(new Event("refused"));
  if (!request.getResponseHeader("Content-Type")?.includes("json")) throw new Error("The upload was interrupted");
  throw new Error((JSON.parse(request.responseText) as { message: string }).message);
}
