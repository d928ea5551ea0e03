import { Code, ConnectError } from "@connectrpc/connect";

export function hasCode(error: unknown, ...codes: Code[]): boolean {
  return error instanceof ConnectError && codes.includes(error.code);
}

export const isSignedOut = (error: unknown) => hasCode(error, Code.Unauthenticated);

export const isHidden = (error: unknown) => hasCode(error, Code.NotFound, Code.PermissionDenied);

/** A failed fetch has the code Unknown. */
const isUnreachable = (error: unknown) => hasCode(error, Code.Unknown, Code.DeadlineExceeded, Code.Canceled);

/** Whether the same request may well succeed later. */
export function isPassing(error: unknown): boolean {
  return isUnreachable(error) || hasCode(error, Code.Unavailable, Code.ResourceExhausted);
}

/** Gives an error as a sentence for a person. */
export function explain(error: unknown): string {
  if (isUnreachable(error)) return "The server can’t be reached. Check your connection and try again.";
  const words =
    error instanceof ConnectError ? error.rawMessage : error instanceof Error ? error.message : String(error);
  return words.charAt(0).toUpperCase() + words.slice(1) + (/[.!?]$/.test(words) ? "" : ".");
}
