import { test as base, expect, type Page } from "@playwright/test";
import { Processes, Server } from "./processes";
import { Person } from "./team";

export { expect };

interface Fixtures {
  /** For `holdfast serve`. */
  flags: string;
  processes: Processes;
  server: Server;
  /** The Owner. */
  mina: Person;
  /** Every test fails on a console error, an exception or a request to another host, unless it matches one of these. */
  tolerated: RegExp[];
  /** Opens a watched page in a browser profile of its own. */
  newPage: () => Promise<Page>;
  open: (person: Person, path: string) => Promise<Page>;
}

export const test = base.extend<Fixtures>({
  flags: ["", { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads what a fixture needs from this pattern
  processes: async ({}, use) => {
    const processes = new Processes();
    await use(processes);
    await processes.end();
  },
  server: async ({ processes, flags }, use) => use(await new Server(processes, flags).start()),
  mina: async ({ server }, use) => {
    const mina = await Person.setUp(server.url);
    await mina.call("OrganizationService/SetRetention", { retention: { forever: true } });
    await use(mina);
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  tolerated: ({}, use) => use([]),
  // It names processes so that its pages close before their server goes.
  newPage: async ({ browser, tolerated, processes: _ }, use) => {
    const problems: string[] = [];
    await use(async () => {
      const context = await browser.newContext();
      context.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(`${message.text()} ${message.location().url}`));
      context.on("weberror", (error) => problems.push(String(error.error().stack)));
      context.on("request", (request) => new URL(request.url()).hostname !== "127.0.0.1" && problems.push(`request to ${request.url()}`));
      return context.newPage();
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems.filter((problem) => !tolerated.some((pattern) => pattern.test(problem)))).toEqual([]);
  },
  open: ({ newPage }, use) =>
    use(async (person, path) => {
      const page = await newPage();
      await page.request.post(`${person.url}/session`, { headers: { Authorization: `Bearer ${person.account.token}` } });
      await page.goto(person.url + person.path(path));
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      return page;
    }),
});

/** What the browser itself logs while it has no network. */
export const networkErrors = /net::ERR_|WebSocket connection to/;

export const composer = (page: Page) => page.getByRole("textbox", { name: /^Message / });
export const messages = (page: Page) => page.getByRole("region", { name: "Messages", exact: true });
export const message = (page: Page, text: string | RegExp) => messages(page).getByRole("article").filter({ has: page.locator(".prose", { hasText: text }) });
export const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sidebar" });
export const button = (within: Pick<Page, "getByRole">, name: string) => within.getByRole("button", { name, exact: true });

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

export async function choose(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

export async function actOn(page: Page, text: string, item: string) {
  await message(page, text).hover();
  await button(message(page, text), "More actions").click();
  await page.getByRole("menuitem", { name: item }).click();
}
