import type { Page } from "@playwright/test";
import { expect, message, messages, sidebar, test } from "./support/fixtures";
import type { Person } from "./support/team";

const rounds = 9;
const samples = [
  "Looks good to me.",
  "I have **two** worries about `retry()`: the first is the _order_, and the second is what happens when the [disk](https://example.org) is full.",
  "- one\n- two\n- three",
  "```go\nfor i := range 10 {\n\tfmt.Println(i)\n}\n```",
  "| a | b |\n|-|-|\n| 1 | 2 |",
];

async function fill(people: Person[], name: string, length: number) {
  const id = await people[0].channel(name);
  let sent = 1;
  const writer = async () => {
    for (let n = sent++; n < length; n = sent++) await people[n % people.length].send(id, samples[n % samples.length]);
  };
  await Promise.all(Array.from({ length: 64 }, writer));
  await people[0].send(id, `The end of ${name}`);
}

/** From the click in the sidebar to the frame after the newest message is in the page, with nothing cached. */
async function timeOpening(page: Page, name: string) {
  await sidebar(page).getByRole("link", { name: "general" }).click();
  await page.reload({ waitUntil: "networkidle" });
  return sidebar(page)
    .getByRole("link", { name })
    .evaluate(async (link: HTMLElement, text) => {
      const start = performance.now();
      link.click();
      const shown = () => [...document.querySelectorAll("article")].some((row) => row.textContent.includes(text));
      while (!shown()) await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, `The end of ${name}`);
}

const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)].toFixed(1);

test("a channel of 100,000 messages against one of 100", async ({ mina, open }) => {
  const people = [mina, await mina.invite("Omar")];
  await fill(people, "short", 100);
  await fill(people, "long", 100_000);
  const page = await open(mina, "");

  const times = { short: [] as number[], long: [] as number[] };
  for (let round = 0; round < rounds; round++)
    for (const name of ["short", "long"] as const) times[name].push(await timeOpening(page, name));
  console.log(
    `opening, median of ${rounds}: ${percentile(times.short, 0.5)} ms for 100, ${percentile(times.long, 0.5)} ms for 100,000`,
  );

  await expect(message(page, "The end of long")).toBeInViewport();
  const { frames, stalls, rowsMax } = await messages(page).evaluate(async (list) => {
    const seen = { frames: [] as number[], stalls: 0, rowsMax: 0 };
    for (let last = await new Promise(requestAnimationFrame); seen.frames.length < 1800; ) {
      if (list.scrollTop === 0) seen.stalls++;
      list.scrollBy(0, -60);
      const now = await new Promise(requestAnimationFrame);
      seen.frames.push(now - last);
      seen.rowsMax = Math.max(seen.rowsMax, list.querySelectorAll("article").length);
      last = now;
    }
    return seen;
  });
  const late = frames.filter((ms) => ms > 25).length;
  console.log(
    `scrolling back 60 px a frame: median ${percentile(frames, 0.5)} ms, p99 ${percentile(frames, 0.99)} ms, ${late} of ${frames.length} frames late`,
  );
  console.log(`${stalls} frames waited for a page; at most ${rowsMax} rows were in the page`);
});
