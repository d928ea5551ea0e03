import { readFileSync } from "node:fs";
import { actOn, button, choose, composer, expect, message, messages, say, sidebar, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

test("two people see each other live", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const general = await mina.channel("general");
  const [hers, his] = [await open(mina, `c/${general}`), await open(omar, "settings/profile")];

  await say(hers, "Lunch?");
  await say(hers, "@Omar are you coming?");
  const link = sidebar(his).getByRole("link", { name: /^general/ });
  await expect(link).toHaveAccessibleName("general 2 unread 1 mentioning you");
  await expect(his).toHaveTitle(/^\(1\)/);
  await link.click();
  await expect(his.getByText("New messages")).toBeVisible();
  await expect(his).toHaveTitle(/^general/);

  await message(his, "Lunch?").hover();
  await button(his, "Add a reaction").click();
  await button(his, "thumbs up yes").click();
  await button(hers, "👍 1").click();
  await expect(button(his, "👍 2")).toHaveAttribute("aria-pressed", "true");

  await composer(hers).press("ArrowUp");
  await hers.getByLabel("Edit message").fill("@Omar are you **joining**?");
  await hers.keyboard.press("Enter");
  await expect(message(his, "are you joining?")).toContainText("Edited");
  await expect(composer(hers)).toBeFocused();

  await message(his, "Lunch?").hover();
  await button(message(his, "Lunch?"), "Reply in thread").click();
  await his.getByRole("textbox", { name: "Reply in thread" }).fill("Noodles");
  await his.keyboard.press("Enter");
  await hers.getByRole("link", { name: /1 reply/ }).click();
  await expect(hers.getByRole("region", { name: "Thread messages" })).toContainText("Noodles");
  await expect(message(hers, "Noodles")).toHaveCount(0);

  await actOn(hers, "joining", "Remove");
  await button(hers, "Remove").click();
  await expect(messages(his)).toContainText("This message was removed.");
  await expect(messages(his)).not.toContainText("joining");
});

test("a private channel comes and goes with membership", async ({ mina, open, tolerated }) => {
  const omar = await mina.invite("Omar");
  const [hers, his] = [await open(mina, ""), await open(omar, "")];
  await button(hers, "New channel").click();
  await hers.getByLabel("Name", { exact: true }).fill("plans");
  await hers.getByLabel("Private").check();
  await button(hers, "Create channel").click();
  await expect(hers.getByRole("textbox", { name: "Message #plans" })).toBeFocused();
  await say(hers, "A secret");
  await choose(hers, "Conversation actions", "Members");
  await button(hers, "Add").click();
  await sidebar(his).getByRole("link", { name: /plans/ }).click();
  await expect(message(his, "A secret")).toBeVisible();
  tolerated.push(/404.*GetConversation/);
  await button(hers, "Remove").click();
  await expect(his.getByText("This conversation isn’t available")).toBeVisible();
  await expect(sidebar(his)).not.toContainText("plans");
});

test("a long reply is shown as one", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, `c/${ada.conversationId}`);
  await say(page, "Tell me all");
  const turn = await ada.turn("Tell me all");
  turn.reply("First part.", { outbound_id: "long", reply_id: "long", part: 1, parts: 2 });
  await expect(message(page, "First part.")).toContainText("1 of this reply’s 2 parts");
  turn.reply("Second part.", { outbound_id: "long:2", reply_id: "long", part: 2, parts: 2 });
  await expect(message(page, "First part.").getByRole("paragraph")).toHaveText(["First part.", "Second part."]);
  await expect(messages(page).getByRole("article")).toHaveCount(2);
});

test("files are dropped or pasted, with progress and previews", async ({ mina, open }) => {
  const page = await open(mina, `c/${await mina.channel("general")}`);
  const picture = [...readFileSync("../../gateway-edge/web/app/public/icon-512.png")];
  const carry = (name: string, bytes: number[]) =>
    page.evaluateHandle(
      ({ name, bytes }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      { name, bytes },
    );

  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/files/*", (route) => released.then(() => route.continue()));
  await messages(page).dispatchEvent("drop", { dataTransfer: await carry("anchor.png", picture) });
  await expect(page.getByRole("progressbar", { name: "Uploading anchor.png" })).toBeVisible();
  await sidebar(page).getByRole("link", { name: "automations" }).click();
  release();
  await page.goBack();
  await expect(page.getByRole("list", { name: "Attached files" }).locator("img")).toHaveJSProperty("naturalWidth", 512);
  await composer(page).evaluate(
    (input, clipboardData) => input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true })),
    await carry("notes.txt", [104, 105]),
  );
  await expect(page.getByText("2 B")).toBeVisible();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await page.reload();
  await button(page, "Send").click();

  await expect(messages(page).getByRole("img", { name: "anchor.png" })).toHaveJSProperty("naturalWidth", 512);
  await expect(page.getByRole("list", { name: "Attached files" })).toBeHidden();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: /notes.txt/ }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe("hi");
});

test("a message elsewhere makes a notification", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const page = await open(omar, "settings/profile");
  await page.context().grantPermissions(["notifications"]);
  await page.reload();
  const general = await mina.channel("general");
  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body }) => `${title}: ${body}`),
    );
  // Pushes are not replayed, and the page may not be listening yet.

  await expect(async () => {
    await mina.send(general, "@Omar **look**");
    await expect.poll(shown, { timeout: 2000 }).toContain("Mina Okafor in #general: @Omar look");
  }).toPass();
});
