import { navigate } from "wouter/use-browser-location";
import { nextPath } from "./paths";

const script = "/sw.js";

declare global {
  interface Window {
    trustedTypes?: {
      createPolicy(name: string, rules: { createScriptURL(): string }): { createScriptURL(url: string): string };
    };
  }
}

/** Starts worker/sw.ts. Without it, as under an untrusted certificate, the app only lacks notifications and an offline start. */
export function startWorker() {
  if (!import.meta.env.PROD || !("serviceWorker" in navigator)) return;
  // The only policy that the page may have, and it allows this one address.
  const policy = window.trustedTypes?.createPolicy("worker", { createScriptURL: () => script });
  addEventListener("load", () =>
    navigator.serviceWorker.register(policy?.createScriptURL(script) ?? script).catch(() => {}),
  );
  navigator.serviceWorker.onmessage = ({ data }) => navigate(nextPath(String(data)));
}
