import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { button, choose, expect, message, sidebar, test } from "./support/fixtures";
import { agentLink, agentsTab, gatewayRow } from "./support/health-tour";
import { WatchedGateway } from "./support/watched-gateway";

const alerts = (page: Page) => page.getByRole("region", { name: "Alerts" });
const figure = (page: Page, chart: string, name: string) =>
  page.getByRole("region", { name: chart, exact: true }).locator(`dt:text-is("${name}") + dd`);

test.describe(() => {
  test.use({ flags: "--warning-after 4s --offline-after 7s --alert-after 1s" });

  test("an outage arrives by push, is acknowledged, and ends", async ({ mina, open, processes }) => {
    const omar = await mina.invite("Omar Haddad");
    const general = await mina.channel("general");
    const [page, chat, member] = [
      await open(mina, "health"),
      await open(mina, `c/${general}`),
      await open(omar, "health"),
    ];
    await expect(page.getByText("Nothing to watch yet")).toBeVisible();

    const { code } = await mina.call("ConnectorService/CreateSetupCode", { name: "Laptop" });
    const connect = "holdfast connect --state ada --agent Ada --exec cat";
    const connector = processes.run(`${connect} --server ${mina.url} --setup-code ${code}`);
    const row = gatewayRow(page, "Laptop");
    const state = (name: string) => expect(row.getByText(name, { exact: true })).toBeVisible();
    await state("Healthy");
    await expect(row).toContainText("100% uptime");
    await expect(button(sidebar(page), "Ada")).toBeVisible();
    const { agents } = await mina.call("ConnectorService/ListAgents");
    const { conversation } = await mina.call("ChatService/OpenDirect", { agentId: agents[0].id });

    await connector.kill();
    await state("Warning");
    await state("Offline");
    await mina.send(conversation.id, "Are you there?");
    await expect(row).toContainText("1 message");
    await expect(row.getByRole("img")).toHaveAccessibleName(/1 incident$/);
    for (const tab of [page, chat]) await expect(alerts(tab)).toContainText("The Gateway “Laptop” is offline.");
    await expect(member.getByText("Nothing to watch yet")).toBeVisible();
    await expect(alerts(member)).toHaveCount(0);

    await button(row, "Acknowledge").press("Enter");
    await expect(row).toContainText("Acknowledged by Mina Okafor");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.keyboard.press("Tab");
    await expect(button(row, "Repair prompt")).toBeFocused();
    await page.keyboard.press("Enter");
    await button(page, "Copy prompt").click();
    await expect(button(page, "Copied")).toBeVisible();
    const { gateways } = await mina.call("HealthService/ListGateways");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(gateways[0].repair.text);
    await page.keyboard.press("Escape");

    await alerts(chat).getByRole("link", { name: "Details" }).click();
    await chat.getByRole("link", { name: /s, for Ada$/ }).click();
    await expect(message(chat, "Are you there?")).toBeVisible();

    processes.run(connect);
    await state("Healthy");
    for (const tab of [page, chat]) await expect(alerts(tab)).toBeEmpty();
    await expect(row).toContainText("QueueEmpty");
    await expect(row).toContainText(/CPU\d+%/);
    await expect(row).not.toContainText("100% uptime");
    await row.getByText("1 incident").click();
    await expect(row.getByRole("list", { name: "History" })).toContainText(/Offline for \d+ s · Acknowledged by Mina/);
  });
});

test("an agent's charts follow its turns, and its alert is dismissed in every tab", async ({ mina, open }) => {
  const ada = await new WatchedGateway(mina, "Ada <b>").pair();
  const [page, other] = [await open(mina, "health"), await open(mina, "search")];
  await agentsTab(page).press("Enter");
  await agentLink(page, "Ada <b>").press("Enter");
  await expect(page.getByText("No answers in this period.")).toBeVisible();
  async function ask(words: string) {
    await mina.send(ada.conversationId, words);
    const turn = await ada.turn(words);
    turn.ack();
    return turn;
  }

  for (const cause of ["rate_limit", "rate_limit", "ai_account"]) (await ask(cause)).fail(cause);
  await expect(page.getByText("Its AI account needs attention")).toBeVisible();
  await expect(figure(page, "Failures by cause", "Rate limit")).toHaveText("2");
  await expect(figure(page, "Failures by cause", "AI account")).toHaveText("1");

  const turn = await ask("well?");
  ada.reportUsage({ input_tokens: 1840, output_tokens: 212, cost_usd: 0.0087 });
  turn.reply("Yes");
  await expect(figure(page, "Answer time", "Answers")).toHaveText("1");
  await expect(figure(page, "Cost", "Cost")).toHaveText("$0.0087");
  await expect(page.getByText("Its AI account needs attention")).toBeHidden();

  const chart = page.getByRole("slider", { name: "Cost" });
  await chart.press("Home");
  await expect(chart).toHaveAttribute("aria-valuetext", /No usage reported$/);
  await chart.press("End");
  // The hour may have turned since.
  if ((await chart.getAttribute("aria-valuetext"))?.includes("No usage")) await chart.press("ArrowLeft");
  await expect(chart).toHaveAttribute("aria-valuetext", /Cost \$0.0087, Tokens in 1.84K/);
  await page.getByRole("radio", { name: "30 days" }).check();
  await expect(chart).toHaveAttribute("aria-valuemax", "29");
  await page.getByText("Show as a table").last().click();
  await expect(page.getByRole("region", { name: "Cost, as a table" })).toContainText("$0.0087");

  await expect(alerts(other)).toContainText("The agent “Ada <b>”");
  await button(alerts(page), "Dismiss").click();
  for (const tab of [page, other]) await expect(alerts(tab)).toBeEmpty();
  ada.disconnect();
});

test("the page asks nothing while idle, and says when it could not be read", async ({ mina, open, tolerated }) => {
  const ada = await new WatchedGateway(mina).pair();
  const page = await open(mina, "search");
  tolerated.push(/status of 500/);
  const breakDown = () =>
    page.route("**/ListGateways", (route) => route.fulfill({ status: 500, json: { code: "internal" } }));
  await breakDown();
  await sidebar(page).getByRole("link", { name: "Health" }).click();
  await expect(page.getByText("This couldn’t be loaded")).toBeVisible();
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(gatewayRow(page, "Ada box")).toContainText("91% of 16 GB");
  await breakDown();
  await button(page, "Refresh").click();
  await expect(page.getByText("This may be out of date.")).toBeVisible();
  await page.unrouteAll();

  // A jump of the clock fires each timer once.
  await page.clock.install();
  await page.reload();
  await expect(gatewayRow(page, "Ada box")).toContainText("Heavy load");
  await page.waitForLoadState("networkidle");
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.clock.fastForward("30:00");
  await expect(gatewayRow(page, "Ada box")).toContainText("30 min ago");
  expect(asked).toEqual([]);
  ada.disconnect();
});

// A server raises no fleet notice in its first five minutes, so this test gives the answer itself.
test("fleet notices lead the banners, and many banners fold", async ({ mina, open }) => {
  const field = (number: number, bytes: Buffer) => Buffer.concat([Buffer.of((number << 3) | 2, bytes.length), bytes]);
  const alert = (summary: string, kind: number) =>
    field(
      1,
      Buffer.concat([field(1, Buffer.from(`alr_${kind}`)), Buffer.of(2 << 3, kind), field(4, Buffer.from(summary))]),
    );
  const body = Buffer.concat([alert("Over.", 4), alert("Offline.", 1), alert("Fleet.", 3)]);
  const page = await open(mina, "health");
  await page.route("**/ListAlerts", (route) => route.fulfill({ contentType: "application/proto", body }));
  await page.reload();
  await expect(alerts(page).getByRole("paragraph")).toHaveText(["Fleet."]);
  await button(page, "Show 2 more alerts").click();
  await expect(alerts(page).getByRole("paragraph")).toHaveText(["Fleet.", "Offline.", "Over."]);
});

test.describe(() => {
  test.use({ flags: "--webhook-allow-private" });

  test("an Owner sets, tests and turns off the webhook", async ({ mina, open, tolerated }) => {
    const calls: { signed: string; signature: unknown }[] = [];
    let status = 204;
    await using receiver = createServer(async (request, response) => {
      const { "webhook-id": id, "webhook-timestamp": at, "webhook-signature": signature } = request.headers;
      calls.push({ signed: `${id}.${at}.${await text(request)}`, signature });
      response.writeHead(status, { Connection: "close" }).end();
    }).listen(0, "127.0.0.1");
    await once(receiver, "listening");
    const page = await open(mina, "settings/webhook");

    tolerated.push(/status of 400.*SetWebhook/);
    await page.getByLabel("URL").fill("not a URL");
    await button(page, "Turn on").click();
    await expect(page.getByRole("alert")).toContainText("must start with https://");
    await page.getByLabel("URL").fill(` http://127.0.0.1:${receiver.address().port}/hook `);
    await button(page, "Turn on").click();
    const secret = await page.getByRole("dialog").locator("pre").innerText();
    await button(page, "Done").click();

    await button(page, "Send a test").click();
    await expect(page.getByText("The test call got through.")).toBeVisible();
    const hmac = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
    expect(calls[0].signature).toBe(`v1,${hmac.update(calls[0].signed).digest("base64")}`);
    status = 503;
    await button(page, "Send a test").click();
    await expect(page.getByRole("alert")).toContainText("it answered with status 503");

    await choose(page, "Actions for the webhook", "Change URL or secret");
    await button(page, "Save").click();
    await expect(page.getByRole("dialog").locator("pre")).not.toHaveText(secret);
    await button(page, "Done").click();
    await choose(page, "Actions for the webhook", "Turn off");
    await button(page, "Turn off").click();
    await expect(button(page, "Turn on")).toBeVisible();
  });
});
