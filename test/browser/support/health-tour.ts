import type { Page } from "@playwright/test";
import { button, expect } from "./fixtures";
import { Processes, Server } from "./processes";
import { Person } from "./team";
import { WatchedGateway } from "./watched-gateway";

interface Guide {
  page: Page;
  stop: (screen: string, text: string | RegExp) => Promise<void>;
  dialog: (screen: string, text: string | RegExp) => Promise<void>;
  jump: (name: string) => Promise<void>;
}

export const gatewayRow = (page: Page, name: string) =>
  page
    .getByRole("list", { name: "Gateways" })
    .getByRole("listitem")
    .filter({ has: page.getByRole("heading", { name }) });

export const agentsTab = (page: Page) =>
  page.getByRole("navigation", { name: "Health" }).getByRole("link", { name: "Agents" });

export const agentLink = (page: Page, name: string) =>
  page.getByRole("main").getByRole("list", { name: "Agents" }).getByRole("link", { name });

/** Visits the demo's health screens and those of a server in trouble, and comes back. */
export async function tourHealth(guide: Guide) {
  const { page, stop, jump } = guide;
  await jump("Health");
  await stop("health", "1 account problem");
  await agentsTab(page).click();
  await stop("health-agents", "AI account problem");
  await agentLink(page, "Scout").click();
  await page.getByRole("slider", { name: "Answer time" }).focus();
  await stop("health-agent", "Latest usage");
  await jump("Alert webhook");
  await stop("settings-webhook", "Turn on");

  // Servers on one host share a cookie.
  const [demo, cookies] = [page.url(), await page.context().cookies()];
  const processes = new Processes();
  try {
    await tourTrouble(guide, processes);
  } finally {
    await page.goto("about:blank");
    await processes.end();
  }
  await page.context().addCookies(cookies);
  await page.goto(demo);
  await expect(button(page, "Turn on")).toBeVisible();
}

async function tourTrouble({ page, stop, dialog, jump }: Guide, processes: Processes) {
  const flags = "--warning-after 2s --offline-after 3s --alert-after 0s --webhook-allow-private";
  const server = await new Server(processes, flags).start();
  const mina = await Person.setUp(server.url);
  await mina.call("OrganizationService/SetRetention", { retention: { forever: true } });
  await page.goto("about:blank");
  await page.request.post(`${server.url}/session`, { headers: { Authorization: `Bearer ${mina.account.token}` } });
  await page.goto(server.url + mina.path("health"));
  await stop("health-empty", "Nothing to watch yet");

  const [ada, bo] = [await new WatchedGateway(mina, "Ada").pair(), await new WatchedGateway(mina, "Bo").pair()];
  await expect(gatewayRow(page, "Bo box")).toContainText("Healthy");
  bo.disconnect();
  bo.openclaw = "2026.10.1";
  await bo.connect();
  await expect(gatewayRow(page, "Bo box")).toContainText("1 version change");
  bo.disconnect();
  await mina.send(bo.conversationId, "Are you there?");
  for (const cause of ["rate_limit", "temporary", "ai_account"]) {
    await mina.send(ada.conversationId, cause);
    (await ada.turn(cause)).fail(cause);
  }
  await page.getByText("1 incident, 1 version change").click();
  await stop("health-outage", "“Bo box” is offline");
  await button(gatewayRow(page, "Bo box"), "Repair prompt").click();
  await dialog("health-repair", "read the end of its log");
  await agentsTab(page).click();
  await agentLink(page, "Ada").click();
  await page.getByText("Show as a table").click();
  await stop("health-agent-failing", "Its AI account needs attention");

  // This server has no such page, so the call fails.
  await mina.call("HealthService/SetWebhook", { url: `${server.url}/hooks/holdfast` });
  await jump("Alert webhook");
  await button(page, "Send a test").click();
  await stop("settings-webhook-on", "The test failed");
  ada.disconnect();
}
