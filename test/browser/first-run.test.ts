import { button, choose, expect, message, say, sidebar, test } from "./support/fixtures";
import { password } from "./support/team";
import { fillSetup } from "./support/tour";

test("the setup link leads to a first answer", async ({ server, processes, newPage }) => {
  const page = await newPage();
  await page.goto(await server.process.printed(/http\S+setup\?token=\S+(?=\n)/));
  await fillSetup(page);

  await expect(page.getByRole("heading", { name: "Connect an agent" })).toBeVisible();
  await expect(page.getByText("Waiting for First Gateway")).toBeVisible();
  await page.reload();
  await page.getByLabel("Agent’s name").fill("Shouty O'Neil");
  await page.getByRole("textbox", { name: "Program" }).fill("tr a-z A-Z");
  const command = await page.locator("pre").innerText();
  expect(command).toContain(`--server ${server.url}`);
  processes.run(command);

  await expect(page.getByRole("heading", { name: "Connected" })).toBeVisible();
  await button(page, "Say hello").click();
  await say(page, "hello there");
  await expect(message(page, /HELLO THERE/)).toContainText("Shouty O'Neil");

  await sidebar(page).getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Retention" }).click();
  await expect(page.getByLabel("30 days")).toBeChecked();
});

test("an invitation, a reset link and a password each sign in", async ({ mina, open, newPage, tolerated }) => {
  const owner = await open(mina, "settings/members");
  await button(owner.getByRole("main"), "Invite someone").click();
  await button(owner, "Create link").click();
  const invitation = await owner.locator("pre").innerText();
  await button(owner, "Done").click();

  const page = await newPage();
  await page.goto(invitation);
  await page.getByLabel("Your name").fill("Omar");
  await page.getByLabel("E-mail address").fill(" Omar@Example.org ");
  await page.getByLabel("Password").fill("forgotten soon");
  await button(page, "Join").click();
  await expect(page.getByRole("heading", { name: "general", level: 1 })).toBeVisible();
  const general = page.url();
  await choose(page, "Omar", "Sign out");
  await expect(button(page, "Sign in")).toBeVisible();

  await page.goto(mina.url);
  await expect(button(page, "Sign in")).toBeVisible();

  await choose(owner, "Actions for Omar", "Reset password");
  await page.goto(await owner.locator("pre").innerText());
  await page.getByLabel("New password").fill(password);
  await button(page, "Set password").click();
  await choose(page, "Omar", "Sign out");
  await expect(button(page, "Sign in")).toBeVisible();

  tolerated.push(/status of 401/);
  await page.goto(`${general}?from=link`);
  await page.getByLabel("E-mail address").fill("omar@example.org");
  await page.getByLabel("Password").fill("forgotten soon");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText(/password/);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
  await expect(page).toHaveURL(`${general}?from=link`);
});

test("the demo shows an answer, a failure with Retry, and a Gateway that comes back", async ({
  processes,
  newPage,
}) => {
  const page = await newPage();
  const link = await processes.run("holdfast demo --listen 127.0.0.1:0").printed(/http\S+signin#\S+(?=\n)/);
  await page.goto(new URL(link).origin);
  await expect(button(page, "Sign in")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("table")).toContainText("468 ms");
  expect(page.url()).not.toContain("token");
  await button(page, "Retry").click();
  await expect(message(page, "That worked")).toBeVisible();
  await expect(button(page, "Failed")).toBeHidden();

  await sidebar(page).getByRole("link", { name: "Nomad" }).click();
  await expect(button(page, "Offline")).toBeVisible();
  await expect(message(page, "Got it")).toHaveCount(2, { timeout: 45_000 });
  await expect(button(page, "Offline")).toBeHidden();
});
