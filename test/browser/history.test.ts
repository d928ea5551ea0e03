import { actOn, button, expect, message, messages, readUpward, sidebar, test } from "./support/fixtures";

const notes = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, n) => `note ${from + n}`);

test("history goes back to its start, with few rows in the page", async ({ mina, open }) => {
  const general = await mina.channel("general");
  await mina.sendNotes(general, 1, 500);
  const page = await open(mina, `c/${general}`);
  await expect(message(page, /^note 500$/)).toBeInViewport();
  expect(await readUpward(page)).toEqual(notes(1, 500));
  expect(await messages(page).getByRole("article").count()).toBeLessThan(100);

  await mina.send(general, "Something new");
  await expect(message(page, /^note 1$/)).toBeInViewport();
  await button(page, "Jump to latest").click();
  await expect(message(page, "Something new")).toBeInViewport();
});

test("an older page does not move what is being read", async ({ mina, open }) => {
  const general = await mina.channel("general");
  await mina.sendNotes(general, 1, 200);
  const page = await open(mina, `c/${general}`);
  await expect(message(page, /^note 200$/)).toBeInViewport();
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/ListMessages", (route) => released.then(() => route.continue()));
  await messages(page).evaluate((list) => list.scrollTo(0, 100));
  const anchor = message(page, /^note 160$/);
  await expect(anchor).toBeInViewport();
  const top = async () => Math.round((await anchor.boundingBox())?.y ?? Number.NaN);
  const before = await top();
  release();
  await expect.poll(() => messages(page).evaluate((list) => list.scrollTop)).toBeGreaterThan(2000);
  await expect.poll(async () => Math.abs((await top()) - before)).toBeLessThan(3);
});

test("what is unread can be found, also in an old thread", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const general = await mina.channel("general");
  const [root] = await omar.sendNotes(general, 1, 60);
  await mina.send(general, "About your first note", { threadId: root.id });
  await mina.sendNotes(general, 61, 100);
  const page = await open(omar, `c/${general}`);
  await button(page, "Earlier unread messages").click();
  await expect(page.getByText("New messages")).toBeInViewport();
  await expect(message(page, "note 61")).toBeInViewport();
  await page.getByRole("link", { name: "Mina Okafor replied in a thread" }).click();
  await expect(page.getByRole("region", { name: "Thread messages" })).toContainText("About your first note");
  await expect(page.getByText("replied in a thread")).toBeHidden();
});

test("search and links lead to the message", async ({ mina, open }) => {
  const general = await mina.channel("general");
  const [root] = await mina.sendNotes(general, 1, 150);
  await mina.send(general, "The walrus is here");
  const hidden = await mina.send(general, "A narwhal in a thread", { threadId: root.id });
  await mina.sendNotes(general, 151, 400);
  const page = await open(mina, `c/${general}`);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);

  await sidebar(page).getByRole("link", { name: "Search" }).click();
  await page.getByRole("searchbox").fill("WALRUS");
  await page.getByRole("link", { name: /The walrus/ }).click();
  await expect(message(page, "walrus")).toBeInViewport();
  await expect(message(page, "walrus")).toHaveAttribute("aria-current", "true");

  await actOn(page, "note 149", "Copy link");
  await expect(page.getByText("Link copied")).toBeVisible();
  await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(message(page, "note 149")).toBeInViewport();
  await expect(async () => {
    await messages(page).evaluate((list) => list.scrollBy(0, 3000));
    await expect(message(page, "note 400")).toBeInViewport({ timeout: 100 });
  }).toPass({ intervals: [0] });

  await page.goto(mina.url + mina.path(`c/${general}?thread=${root.id}&message=${hidden.id}`));
  await expect(page.getByRole("region", { name: "Thread messages" }).locator("[aria-current]")).toContainText(
    "narwhal",
  );
});

test("the first load is under 300 KB, even with code to highlight", async ({ mina, open }) => {
  const general = await mina.channel("general");
  await mina.send(general, "```Go\nfunc main() {}\n```");
  const page = await open(mina, `c/${general}`);
  await expect(page.locator(".hljs-keyword")).toHaveText("func");
  const bytes = await page.evaluate(async () => {
    await document.fonts.ready;
    const entries = [
      ...performance.getEntriesByType("navigation"),
      ...performance.getEntriesByType("resource"),
    ] as PerformanceResourceTiming[];
    return entries.reduce((sum, entry) => sum + entry.encodedBodySize, 0);
  });

  console.log(`first load: ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThan(300_000);
});
