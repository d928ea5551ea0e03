import { actOn, button, expect, message, messages, sidebar, test } from "./support/fixtures";

test("a link, an edit and the reader's place outlast a late socket, a change and Back", async ({ mina, newPage }) => {
  const general = await mina.channel("general");
  await mina.channel("other");
  const notes = await mina.sendNotes(general, 1, 160);
  const page = await newPage();
  await page.request.post(`${mina.url}/session`, { headers: { Authorization: `Bearer ${mina.account.token}` } });
  const note = (n: number) => message(page, new RegExp(`^note ${n}$`));
  await page.routeWebSocket(/nats/, async (socket) => {
    await note(60).waitFor({ state: "attached" });
    socket.connectToServer();
  });
  const caughtUp = page.waitForResponse(/GetSelf/).then(() => page.waitForResponse(/GetSelf/));
  await page.goto(mina.url + mina.path(`c/${general}?message=${notes[59].id}`));
  await caughtUp;
  await expect(note(60)).toBeInViewport();

  await actOn(page, "note 61", "Edit");
  const editor = page.getByLabel("Edit message");
  await editor.fill("half a correction");
  const reread = page.waitForResponse(/ListMessages/);
  await mina.invite("Omar");
  await reread;
  await expect(editor).toBeFocused();
  await expect(note(60)).toBeInViewport();
  await sidebar(page).getByRole("link", { name: "other" }).click();
  await page.goBack();
  await expect(editor).toHaveValue("half a correction");
  await button(page, "Cancel").click();

  await messages(page).hover();
  // In steps, since the list holds its place for a moment after a jump.
  await expect(async () => {
    await page.mouse.wheel(0, -200);
    await expect(note(28)).toBeInViewport({ timeout: 400 });
  }).toPass({ intervals: [50] });
  await expect(note(60)).not.toBeInViewport();
  await sidebar(page).getByRole("link", { name: "other" }).click();
  await page.keyboard.press("Control+/");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(note(36)).toBeInViewport();
});
