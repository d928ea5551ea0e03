import { button, expect, message, messages, say, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

test("a turn goes from Sent through Received and thinking to nothing", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, `c/${ada.conversationId}`);
  await say(page, "First");
  const turn = await ada.turn("First");
  await expect(button(page, "Sent")).toBeVisible();
  turn.ack();
  await expect(button(page, "Received")).toBeVisible();
  turn.work();
  await expect(page.getByText("Ada is thinking…")).toBeVisible();
  await expect(messages(page).getByTitle("Show the timeline")).toHaveCount(0);

  await say(page, "Second");
  await expect(message(page, "Second")).toContainText("Ada will get this after an earlier message.");
  await button(message(page, "Second"), "Withdraw").click();
  await expect(message(page, "Second")).toContainText("Ada was stopped.");

  await page.getByText("is thinking…").click();
  const steps = page.getByRole("dialog").getByRole("listitem");
  await expect(steps).toHaveText([/Queued/, /Offered/, /stored it/, /working/]);
  turn.reply("An answer");
  await expect(steps.last()).toContainText("The agent replied.");
  await expect(steps.last().locator("svg circle").last()).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(message(page, "An answer")).toBeVisible();
  await expect(page.getByText("is thinking…")).toBeHidden();
  await expect(messages(page).getByTitle("Show the timeline")).toHaveCount(0);
});

test("Stop ends a turn, and only its author or an Admin is offered it", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const general = await mina.channel("general");
  const [hers, his] = [await open(mina, `c/${general}`), await open(await mina.invite("Omar"), `c/${general}`)];
  await say(hers, "@Ada go on");
  (await ada.turn("@Ada go on")).work();
  await expect(his.getByText("Ada is thinking…")).toBeVisible();
  await expect(button(his, "Stop")).toBeHidden();
  await button(hers, "Stop").click();
  await expect(his.getByText("Ada was stopped.")).toBeVisible();
  await expect(hers.getByText("is thinking…")).toBeHidden();
});

test("a failed turn gives its cause, and Retry only where that can help", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, `c/${ada.conversationId}`);
  await say(page, "Try");
  (await ada.turn("Try")).fail("rate_limit");
  await expect(messages(page)).toContainText("limiting requests");
  await expect(button(page, "Failed")).toBeVisible();
  await button(page, "Retry").click();
  (await ada.turn("Try")).reply("Better");
  await expect(message(page, "Better")).toBeVisible();
  await expect(button(page, "Failed")).toBeHidden();

  await say(page, "More");
  (await ada.turn("More")).fail("context_full");
  await expect(button(page, "Failed")).toBeVisible();
  await expect(button(page, "Retry")).toBeHidden();
});

test("“didn’t respond” appears on time, without a word from the server", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const page = await open(mina, `c/${ada.conversationId}`);
  await page.clock.install();
  await say(page, "Hello?");
  (await ada.turn("Hello?")).work();
  await expect(page.getByText("Ada is thinking…")).toBeVisible();
  // An answer would show the app that its clock is ahead.
  await page.route("**/holdfast.v1.*/*", () => {});
  await page.clock.fastForward(100_000);
  await expect(page.getByText("Ada is thinking…")).toBeVisible();
  await page.clock.fastForward(20_000);
  await expect(message(page, "Hello?")).toContainText("Ada didn’t respond in time.");
  await expect(button(page, "Retry")).toBeVisible();
  await expect(page.getByText("is thinking…")).toBeHidden();
});

test.describe("with short timings", () => {
  test.use({ flags: "--ack-timeout 1s --offers 4 --close-grace 100ms" });

  test("an unconfirmed message is Retrying, then Failed, and a late reply wins", async ({ mina, open }) => {
    const ada = await new Gateway(mina).pair();
    const page = await open(mina, `c/${ada.conversationId}`);
    await say(page, "Anyone?");
    await expect(button(page, "Retrying")).toBeVisible();
    await expect(button(page, "Failed")).toBeVisible();
    await expect(message(page, "Anyone?")).toContainText("its Gateway never confirmed this message");
    (await ada.turn("Anyone?")).reply("Late");
    await expect(button(page, "Failed")).toBeHidden();
    await expect(button(page, "Retry")).toBeHidden();
  });

  test("messages are Offline while their Gateway is away", async ({ mina, open }) => {
    const ada = await new Gateway(mina).pair();
    const page = await open(mina, `c/${ada.conversationId}`);
    ada.disconnect();
    await say(page, "One");
    await say(page, "Two");
    await expect(button(page, "Offline")).toHaveCount(2);
    await ada.connect();
    for (const text of ["One", "Two"]) (await ada.turn(text)).reply(`Answer to ${text}`);
    await expect(message(page, "Answer to")).toHaveCount(2);
    await expect(button(page, "Offline")).toHaveCount(0);
  });
});
