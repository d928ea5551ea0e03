import { button, choose, composer, expect, sidebar, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";
import { call, Person, password } from "./support/team";

test("a name, a theme, a password and a token", async ({ mina, open }) => {
  const page = await open(mina, "settings/profile");
  await page.getByLabel("Name", { exact: true }).fill("Mina O.");
  await button(page, "Save").click();
  await expect(button(sidebar(page), "Mina O.")).toBeVisible();
  await page.getByLabel("Dark").check();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");

  await button(page, "Change password").click();
  await page.getByLabel("Current password").fill(password);
  await page.getByLabel("New password").fill("another horse");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Password changed")).toBeVisible();
  await call(mina.url, "AccountService/SignIn", { email: "mina@example.org", password: "another horse" });

  await page.getByRole("link", { name: "Tokens" }).click();
  await button(page, "New token").click();
  await page.getByLabel("Name", { exact: true }).fill("Deploy");
  await button(page, "Create token").click();
  const token = await page.locator("pre").innerText();
  await button(page, "Done").click();
  expect(await call(mina.url, "AccountService/GetSelf", {}, token)).toMatchObject({ name: "Mina O." });
  await button(page.getByRole("listitem").filter({ hasText: "Deploy" }), "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("Deploy")).toHaveCount(0);
  await expect(call(mina.url, "AccountService/GetSelf", {}, token)).rejects.toThrow(/unauthenticated/);
});

test("a project, an agent that is shared with it, and a session", async ({ mina, open }) => {
  await new Gateway(mina).pair();
  const omar = await mina.invite("Omar");
  const [hers, his] = [await open(mina, "settings/projects"), await open(omar, "")];
  await button(hers, "New project").click();
  await hers.getByLabel("Name", { exact: true }).fill("Apollo");
  await button(hers, "Create project").click();
  await button(hers, "Members").click();
  await button(hers, "Add").click();
  await button(hers, "Close").click();
  await expect(sidebar(his).getByRole("link", { name: "Agent To Agent" })).toBeVisible();

  await hers.getByRole("link", { name: "Agent sharing" }).click();
  await button(hers, "Share").click();
  await expect(hers.getByRole("dialog")).toContainText("files and tools are common to everyone");
  await expect(hers.getByRole("dialog")).toContainText('tools.sessions.visibility: "self"');
  await hers.getByLabel("Some projects").check();
  await hers.getByRole("checkbox", { name: "Apollo" }).check();
  await button(hers, "Save").click();
  await expect(hers.getByText("Shared with Apollo")).toBeVisible();

  await expect(button(sidebar(his), "Ada")).toBeVisible();
  await choose(his, "Add to Apollo", "New session");
  await his.getByLabel("Title").fill("Landing");
  await button(his, "Start session").click();
  await expect(his.getByText("Apollo · Session with Ada")).toBeVisible();

  await hers.getByRole("link", { name: "Gateways" }).click();
  await expect(hers.getByRole("list", { name: "Gateways" })).toContainText("Connected");
  await choose(hers, "Actions for Ada box", "Revoke");
  await button(hers, "Revoke").click();
  await expect(button(sidebar(his), "Ada")).toBeHidden();
});

test("roles and archiving decide who gets a composer", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const [hers, his] = [
    await open(mina, "settings/members"),
    await open(omar, `c/${await mina.channel("announcements")}`),
  ];
  await expect(his.getByText("but not post in it")).toBeVisible();
  await choose(hers, "Actions for Omar", "Admin");
  await expect(composer(his)).toBeVisible();

  await his.goto(omar.url + omar.path(`c/${await mina.channel("plans")}`));
  await hers.getByRole("link", { name: "Channels" }).click();
  await choose(hers, "Actions for plans", "Archive");
  await expect(his.getByText("This conversation is archived")).toBeVisible();
  await choose(hers, "Actions for plans", "Restore");
  await expect(composer(his)).toBeVisible();
});

test("an Owner who has not chosen retention is asked, in each organization", async ({ server, open }) => {
  const owner = await Person.setUp(server.url);
  const page = await open(owner, "");
  await page.getByRole("link", { name: "Choose" }).click();
  await page.getByLabel("Another period").check();
  await page.getByRole("spinbutton", { name: "Days" }).fill("90");
  await button(page, "Save").click();
  await button(page, "Delete and save").click();
  await expect(page.getByText("deleted after 90 days")).toBeVisible();
  await expect(page.getByRole("link", { name: "Choose" })).toBeHidden();

  await choose(page, "Acme", "New organization");
  await page.getByLabel("Name", { exact: true }).fill("Side Project");
  await page.getByRole("dialog").getByLabel("For ever").check();
  await button(page, "Create organization").click();
  await expect(page).toHaveTitle("general · Side Project");
  await choose(page, "Side Project", "Acme");
  await expect(page).toHaveTitle("general · Acme");
});

test("the browser finds the app installable", async ({ mina, open }) => {
  const page = await open(mina, "");
  const browser = await page.context().newCDPSession(page);
  expect((await browser.send("Page.getAppManifest")).errors).toEqual([]);
  const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
  // Every profile of a test is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});
