import type { Page } from "@playwright/test";

interface Guide {
  page: Page;
  stop: (screen: string, text: string | RegExp) => Promise<void>;
  dialog: (screen: string, text: string | RegExp) => Promise<void>;
  jump: (name: string) => Promise<void>;
}

/** The demo's health screens. */
export async function tourHealth({ stop, jump }: Guide) {
  await jump("Health");
  await stop("health", "Scripted laptop");
  await jump("Alert webhook");
  await stop("settings-webhook", "Turn on");
}
