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
      context.on(
        "console",
        (message) =>
          ["error", "warning"].includes(message.type()) && problems.push(`${message.text()} ${message.location().url}`),
      );
      context.on("weberror", (error) => problems.push(String(error.error().stack)));
      context.on(
        "request",
        (request) =>
          !/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) && problems.push(`request to ${request.url()}`),
      );
      return context.newPage();
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems.filter((problem) => !tolerated.some((pattern) => pattern.test(problem)))).toEqual([]);
  },
  open: ({ newPage }, use) =>
    use(async (person, path) => {
      const page = await newPage();
      await page.request.post(`${person.url}/session`, {
        headers: { Authorization: `Bearer ${person.account.token}` },
      });
      await page.goto(person.url + person.path(path));
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      return page;
    }),
});

/** What the browser itself logs while it has no network, or the server is not ready yet. */
export const networkErrors = /net::ERR_|WebSocket connection to|status of 503/;

export const composer = (page: Page) => page.getByRole("textbox", { name: /^Message / });
export const messages = (page: Page) => page.getByRole("region", { name: "Messages", exact: true });
export const message = (page: Page, text: string | RegExp) =>
  messages(page)
    .getByRole("article")
    .filter({ has: page.locator(".prose", { hasText: text }) });
export const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sidebar" });
export const button = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true });

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await button(page, "Send").click();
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

/** Scrolls from where the list is to its start, and gives the text of every row on the way, oldest first. */
export function readUpward(page: Page) {
  return messages(page).evaluate(async (list) => {
    let texts: string[] = [];
    for (;;) {
      const rows = [...list.querySelectorAll(".prose")];
      const shown = rows.map((row) => row.textContent);
      const known = texts.length > 0 ? shown.lastIndexOf(texts[0]) : shown.length;
      if (known < 0 && !texts.includes(shown[0]))
        throw new Error(`the list jumped from ${texts[0]} to ${shown[0]}…${shown.at(-1)}`);
      texts = [...shown.slice(0, Math.max(known, 0)), ...texts];
      if (list.querySelector("h2") && list.scrollTop === 0) return texts;
      // Like a reader, it goes on only once the top of the view is filled.
      if (list.scrollTop < 300 || rows[0].getBoundingClientRect().top < list.getBoundingClientRect().top)
        list.scrollBy(0, -300);
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    }
  });
}
