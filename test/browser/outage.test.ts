import { button, expect, message, messages, networkErrors, readUpward, say, test } from "./support/fixtures";

test("a tab that is cut off during 300 messages and a restart catches up with no gap or repeat", async ({
  server,
  mina,
  open,
  tolerated,
}) => {
  tolerated.push(networkErrors);
  const general = await mina.channel("general");
  const early = await mina.sendNotes(general, 1, 20);
  const page = await open(await mina.invite("Omar"), `c/${general}`);
  await expect(message(page, "note 20")).toBeVisible();

  await page.context().setOffline(true);
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await mina.sendNotes(general, 21, 170);
  await mina.call("ChatService/EditMessage", {
    conversationId: general,
    messageId: early[4].id,
    text: "note 5, edited",
  });
  await server.process.kill();
  await server.start();
  await mina.sendNotes(general, 171, 320);
  await expect(message(page, "note 21")).toHaveCount(0);

  // More arrive while it catches up.
  await Promise.all([page.context().setOffline(false), mina.sendNotes(general, 321, 400)]);
  await expect(message(page, "note 400")).toBeInViewport();
  await expect(page.getByText("Reconnecting…")).toBeHidden();
  const stored = await mina.texts(general);
  expect(stored).toHaveLength(400);
  expect(await readUpward(page)).toEqual(stored);
});

test("a tab finds its own way back after a crash of the server", async ({ server, mina, open, tolerated }) => {
  tolerated.push(networkErrors);
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  await say(page, "Before");
  await expect.poll(() => mina.texts(general)).toHaveLength(1);
  await server.process.kill();
  await say(page, "During");
  await expect(message(page, "During")).toContainText("Unsent");
  await server.start();
  await expect(message(page, "During")).not.toContainText("Unsent");
  await mina.send(general, "After");
  await expect(messages(page).locator(".prose")).toHaveText(["Before", "During", "After"]);
});

test("what is typed offline is unsent, survives a reload, and is stored once", async ({ mina, open, tolerated }) => {
  tolerated.push(networkErrors);
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.context().setOffline(true);
  for (const text of ["From the tunnel", "Never mind", "Still there"]) await say(page, text);
  await button(message(page, "Never mind"), "Discard").click();

  await page.reload();
  const second = await page.context().newPage();
  await second.goto(page.url());
  for (const tab of [page, second]) await expect(messages(tab).getByText("Unsent")).toHaveCount(2);

  await page.context().setOffline(false);
  for (const tab of [page, second]) {
    await expect(messages(tab).getByText("Unsent")).toHaveCount(0);
    await expect(messages(tab).locator(".prose")).toHaveText(["From the tunnel", "Still there"]);
  }
  expect(await mina.texts(general)).toEqual(["From the tunnel", "Still there"]);
});

test("a message whose answer is lost is shown once and stored once", async ({ mina, open, tolerated }) => {
  tolerated.push(networkErrors);
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  await page.route("**/SendMessage", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const repeated = page.waitForResponse("**/SendMessage");
  await say(page, "Only once");
  await repeated;
  await expect(message(page, "Only once")).toHaveCount(1);
  expect(await mina.texts(general)).toEqual(["Only once"]);
});

test("an idle app asks the server nothing", async ({ mina, open }) => {
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  await page.clock.install();
  let pingsOut = 0;
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => (pingsOut += String(payload).split("PING").length - 1));
    socket.on("framereceived", ({ payload }) => (pingsOut -= String(payload).split("PONG").length - 1));
  });
  await page.reload();
  await expect(messages(page).getByRole("heading")).toBeVisible();
  await page.waitForLoadState("networkidle");
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  for (let second = 0; second < 600; second += 10) {
    await page.clock.runFor(10_000);
    await expect.poll(() => pingsOut, { intervals: [5] }).toBe(0);
  }
  expect(asked).toEqual([]);
});
