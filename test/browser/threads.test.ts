import { button, expect, message, say, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

test("a thread on a phone leaves the main line unread, and a dead one says so", async ({ mina, open, tolerated }) => {
  const omar = await mina.invite("Omar");
  const general = await mina.channel("general");
  const root = await mina.send(general, "- [x] done\n- [ ] see www.example.org/a, not main.py");
  await mina.send(general, "A reply", { threadId: root.id });
  const page = await open(mina, `c/${general}`);
  await expect(page.getByRole("checkbox", { name: "Done" })).toBeChecked();
  await expect(page.locator(".prose a")).toHaveAttribute("href", "https://www.example.org/a");

  await page.setViewportSize({ width: 390, height: 780 });
  await page.getByRole("link", { name: /1 reply/ }).click();
  await omar.send(general, "@Mina Okafor urgent");
  await expect(page).toHaveTitle(/\(1\)/);
  await button(page, "Close thread").click();
  await expect(page.getByText("New messages")).toBeVisible();
  await expect(page).not.toHaveTitle(/\(1\)/);
  await page.goBack();
  expect(page.url()).not.toContain("thread=");

  tolerated.push(/status of 40[04]/);
  await page.goto(mina.url + mina.path(`c/${general}?thread=nope`));
  await expect(page.getByText("This thread isn’t available")).toBeVisible();
  await expect(page.getByRole("textbox")).toHaveCount(0);
});

test("a turn in a closed thread shows in the conversation", async ({ mina, open }) => {
  const ada = await new Gateway(mina).pair();
  const root = await mina.send(ada.conversationId, "First");
  (await ada.turn("First")).reply("Done");
  await mina.send(ada.conversationId, "In the thread", { threadId: root.id });
  const turn = await ada.turn("");
  turn.ack();
  turn.work();
  const page = await open(mina, `c/${ada.conversationId}`);
  await expect(page.getByText("Ada is thinking…")).toBeVisible();
  await expect(button(page, "Stop")).toBeVisible();
  await say(page, "Second");
  await expect(message(page, "Second")).toContainText("will get this after an earlier message");
  await button(page, "Withdraw").click();
  turn.fail("rate_limit");
  await expect(message(page, "First").getByRole("link", { name: /repl/ })).toContainText("Failed");
});

test("a reply that the server lists in the main line leads to its thread", async ({ mina, open }) => {
  const general = await mina.channel("general");
  const root = await mina.send(general, "First");
  await mina.send(general, "Left behind", { threadId: root.id });
  const page = await open(mina, "settings/profile");
  // No message can expire within a test. Without topLevelOnly, which is field 6, replies are listed as they then are.
  await page.route("**/ListMessages", (route) =>
    route.continue({ postData: Buffer.concat([route.request().postDataBuffer() as Buffer, Buffer.of(6 << 3, 0)]) }),
  );
  await page.goto(mina.url + mina.path(`c/${general}`));
  await message(page, "Left behind").getByRole("link", { name: "first message has expired" }).click();
  await page.getByRole("textbox", { name: "Reply in thread" }).fill("One more");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Thread messages" })).toContainText(/Left behind.*One more/);
  await expect(message(page, "One more")).toBeVisible();
});
