import type { Page } from "@playwright/test";
import { button, choose, composer, expect, message, messages, networkErrors, say, sidebar } from "./fixtures";
import { tourHealth } from "./health-tour";
import { type Processes, Server } from "./processes";
import { tourWork } from "./work-tour";

export const looks = ["light", "dark"].flatMap((colorScheme) => [
  { name: `desktop-${colorScheme}`, colorScheme, viewport: { width: 1280, height: 912 } },
  { name: `phone-${colorScheme}`, colorScheme, viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true },
]);

interface Tourist {
  processes: Processes;
  newPage: () => Promise<Page>;
  tolerated: RegExp[];
}

/** Visits every screen of the demo and of a new server, and calls `see` on each. */
export async function tour(
  { processes, newPage, tolerated }: Tourist,
  see: (page: Page, screen: string) => Promise<unknown>,
) {
  const page = await newPage();
  const narrow = (page.viewportSize()?.width ?? 0) < 768;
  async function stop(screen: string, text: string | RegExp) {
    await expect(page.getByText(text).filter({ visible: true }).first()).toBeVisible();
    await see(page, screen);
  }
  async function dialog(screen: string, text: string | RegExp) {
    await expect(page.getByRole("dialog").getByText(text).filter({ visible: true }).first()).toBeVisible();
    await see(page, screen);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
  }
  async function jump(name: string) {
    await page.keyboard.press("Control+k");
    await page.getByRole("dialog").getByRole("combobox").fill(name);
    await page
      .getByRole("option")
      .filter({ has: page.getByText(name, { exact: true }) })
      .first()
      .click();
  }

  const link = await processes.run("holdfast demo --listen 127.0.0.1:0").printed(/http\S+signin#\S+(?=\n)/);
  await page.goto(link);
  await expect(page.getByText("CREATE INDEX").locator("xpath=ancestor-or-self::code//span").first()).toBeVisible();
  await stop("channel", "Retry");
  if (narrow) {
    await button(page, "Open the sidebar").click();
    await expect(sidebar(page)).toBeInViewport({ ratio: 1 });
    await dialog("sidebar", "Channels");
  }
  await jump("Nomad");
  await stop("offline", "No hurry");
  await page.goBack();
  await button(page, "Failed").click();
  await dialog("timeline", "The Gateway stored it.");
  await message(page, "Good catch").click();
  await button(page, "Add a reaction").click();
  await dialog("reactions", "🎉");
  await composer(page).fill("Thanks @Scout and @");
  await stop("mentions", "Will wake Scout");
  await composer(page).fill("");
  await messages(page).evaluate((list) => list.scrollTo(0, 0));
  await page.getByRole("link", { name: /2 replies/ }).click();
  await stop("thread", "with a big basket");
  await page.keyboard.press("Control+k");
  await dialog("switcher", "incidents");
  await jump("Sloth");
  await stop("empty", "Every message here wakes Sloth");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "plan.txt", mimeType: "text/plain", buffer: Buffer.from("A plan") });
  await expect(page.getByText("6 B")).toBeVisible();
  await say(page, "Write me a report");
  await stop("thinking", "is thinking…");
  await jump("Search");
  await stop("search-empty", "Search everything");
  await page.getByRole("searchbox").fill("index");
  await stop("search", "Good catch");

  for (const [command, text] of Object.entries({
    "New channel": "Private",
    "New session": "Title",
    "New project": "Name",
    "Invite someone": "Admin",
    "Keyboard shortcuts": "Esc",
  })) {
    await jump(command);
    await dialog(command.toLowerCase().replace(" ", "-"), text);
  }
  const sections = {
    Profile: "You sign in as",
    Tokens: "This browser",
    Organization: "Wakes in a row",
    Members: "No invitation is waiting",
    Channels: "A channel’s creator",
    Projects: "3 members",
    Gateways: "Scripted laptop",
    Retention: "kept for ever",
    "Agent sharing": "Shared with everyone",
  };
  for (const [section, text] of Object.entries(sections)) {
    await jump(section);
    await stop(`settings-${section.toLowerCase().replace(" ", "-")}`, text);
  }
  await button(page, "Share").first().click();
  await dialog("share", "files and tools");
  await tourWork({ page, stop, dialog, jump });
  await tourHealth({ page, stop, dialog, jump });

  tolerated.push(networkErrors);
  await jump("Echo");
  await expect(page.getByText("Good morning").first()).toBeVisible();
  await page.context().setOffline(true);
  await say(page, "Can you hear me?");
  await stop("reconnecting", "Reconnecting…");
  await jump("incidents");
  await stop("error", "This couldn’t be loaded");
  await page.context().setOffline(false);

  const server = await new Server(processes, "").start();
  await page.goto(`${server.url}/setup?token=first`);
  await stop("setup", "Welcome to Holdfast");
  await fillSetup(page);
  await stop("connect", "Waiting for");
  processes.run(await page.locator("pre").innerText());
  await stop("connected", "Say hello");
  if (narrow) await button(page, "Open the sidebar").click();
  await choose(page, "Mina Okafor", "Sign out");
  await stop("sign-in", "Sign in to Holdfast");
  await page.goto(`${server.url}/join?code=x`);
  await stop("join", "You’re invited");
  await page.goto(`${server.url}/reset?code=x`);
  await stop("reset", "Choose a new password");
}

export async function fillSetup(page: Page) {
  await page.getByLabel("Organization").fill("Acme");
  await page.getByLabel("Your name").fill("Mina Okafor");
  await page.getByLabel("E-mail address").fill("mina@example.org");
  await page.getByLabel("Password").fill("correct horse");
  await page.getByLabel("30 days").check();
  await button(page, "Create organization").click();
}
