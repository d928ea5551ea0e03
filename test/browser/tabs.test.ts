import { button, composer, expect, networkErrors, say, sidebar, test } from "./support/fixtures";

test("a tab never writes as someone who signed in after it", async ({ mina, open, tolerated }) => {
  tolerated.push(/status of 401/);
  const omar = await mina.invite("Omar");
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  await composer(page).fill("Written by Mina");
  // As single sign-on does, this sets the cookie unseen by the app.
  const signIn = ({ account }: typeof mina) =>
    page.request.post(`${mina.url}/session`, { headers: { Authorization: `Bearer ${account.token}` } });
  await page.waitForLoadState("networkidle");
  await signIn(omar);
  await composer(page).press("Enter");
  await expect(button(sidebar(page), "Omar")).toBeVisible();
  expect(await mina.texts(general)).toEqual([]);

  await signIn(mina);
  await page.reload();
  await expect
    .poll(async () => (await mina.call("ChatService/ListMessages", { conversationId: general })).messages)
    .toMatchObject([{ text: "Written by Mina", authorId: mina.account.userId }]);
});

test("tabs share a draft, and a reload tells of the upload that it ended", async ({ mina, open, tolerated }) => {
  tolerated.push(networkErrors);
  await mina.invite("Sam");
  await mina.invite("Sam");
  const first = await open(mina, `c/${await mina.channel("general")}`);
  const second = await first.context().newPage();
  await second.goto(first.url());
  await composer(first).fill("Deploy now");
  await expect(composer(second)).toHaveValue("Deploy now");
  await composer(first).press("Enter");
  await expect(composer(second)).toHaveValue("");

  await composer(second).pressSequentially("@Sa");
  await expect(second.getByRole("option")).toHaveText([/Sam.*2 people/]);
  await composer(second).pressSequentially(" `git log @Sa");
  await expect(second.getByRole("option")).toHaveCount(0);

  await second.route(/\/files\//, () => {});
  await second.locator("input[type=file]").setInputFiles({ name: "a.pdf", mimeType: "", buffer: Buffer.from("a") });
  await expect(second.getByRole("progressbar")).toBeVisible();
  await second.reload();
  await expect(second.getByRole("list", { name: "Attached files" })).toContainText(/a\.pdf.*attach the file again/);
});

test("a removed member keeps what they wrote, and loses the history", async ({ mina, open, tolerated }) => {
  tolerated.push(networkErrors, /status of 40[34]/);
  const omar = await mina.invite("Omar");
  const { userId } = omar.account;
  const { conversation } = await mina.call("ChatService/CreateChannel", { name: "secret", private: true });
  await mina.call("ChatService/AddChannelMember", { conversationId: conversation.id, userId });
  const page = await open(omar, `c/${conversation.id}`);
  await page.waitForLoadState("networkidle");
  await page.context().setOffline(true);
  await say(page, "My report");
  await composer(page).fill("And a draft");
  await sidebar(page).getByRole("link", { name: "general" }).click();
  await mina.call("ChatService/RemoveChannelMember", { conversationId: conversation.id, userId });
  await page.context().setOffline(false);
  await page.getByRole("link", { name: "Show it" }).click();
  const written = page.getByRole("list", { name: "What you wrote here" }).getByRole("listitem");
  await expect(written).toHaveText([/My report/, /And a draft/]);
  await button(written.first(), "Discard").click();
  await button(written.filter({ hasText: "a draft" }), "Discard").click();
  await expect(written).toHaveCount(0);

  await mina.call("OrganizationService/RemoveMember", { userId });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(sidebar(page)).toBeHidden();
});
