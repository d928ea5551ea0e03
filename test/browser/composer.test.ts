import { composer, expect, message, messages, say, sidebar, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

test("a mention is completed, and the composer says who will wake", async ({ mina, open }) => {
  const ada = await new Gateway(mina, "Ada Lovelace").pair();
  const page = await open(mina, `c/${await mina.channel("general")}`);
  await composer(page).pressSequentially("Ask `@Ada Lovelace` or me@ada");
  await expect(page.getByText("Won’t wake any agent")).toBeVisible();
  await expect(page.getByRole("listbox")).toBeHidden();

  await composer(page).fill("");
  await composer(page).pressSequentially("请@LOVE");
  await expect(page.getByRole("option")).toHaveCount(1);
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("请@Ada Lovelace ");
  await expect(page.getByText("Will wake Ada Lovelace")).toBeVisible();
  await composer(page).press("Enter");
  await ada.turn("请@Ada Lovelace");
});

test("Enter belongs to the input method while it composes", async ({ mina, open }) => {
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  const browser = await page.context().newCDPSession(page);
  await composer(page).focus();
  await browser.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await browser.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await browser.send("Input.insertText", { text: "日本" });
  await expect(composer(page)).toHaveValue("日本");
  await composer(page).press("Shift+Enter");
  await page.keyboard.insertText("語");
  await composer(page).press("Enter");
  await expect.poll(() => mina.texts(general)).toEqual(["日本\n語"]);
});

test("a draft outlasts a visit elsewhere and a reload", async ({ mina, open }) => {
  const page = await open(mina, `c/${await mina.channel("general")}`);
  await composer(page).fill("Half a thought");
  await sidebar(page).getByRole("link", { name: "automations" }).click();
  await expect(composer(page)).toHaveValue("");
  await page.reload();
  await sidebar(page).getByRole("link", { name: "general has a draft" }).click();
  await expect(composer(page)).toHaveValue("Half a thought");
});

test("a message that is too long stays in the composer", async ({ mina, open }) => {
  const page = await open(mina, `c/${await mina.channel("general")}`);
  await say(page, "word ".repeat(8001));
  await expect(page.getByText(/4 characters too long/)).toBeVisible();
  await expect(composer(page)).toHaveValue(/^word word/);
});

test("the keyboard alone reaches conversations, messages and their actions", async ({ mina, open }) => {
  await mina.invite("Omar Haddad");
  const page = await open(mina, `c/${await mina.channel("general")}`);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Alt+ArrowDown");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("announcements");
  await press("Control+k");
  await page.keyboard.type("hadd");
  await press("Enter");
  await expect(page.getByRole("textbox", { name: "Message Omar Haddad" })).toBeFocused();
  await page.keyboard.type("one\ntwo\n");
  await expect(messages(page).locator("article:not([aria-busy])")).toHaveCount(2);

  await press("Shift+Tab", "Shift+Tab", "ArrowUp", "ArrowUp");
  await expect(message(page, "one")).toBeFocused();
  await press("Tab", "Enter");
  await expect(page.getByLabel("Find a reaction")).toBeFocused();
  await page.keyboard.type("rocket\n");
  await expect(message(page, "one")).toContainText("🚀");
  await press("Tab", "Enter");
  await expect(page.getByRole("textbox", { name: "Reply in thread" })).toBeFocused();
  await press("Escape");
  await expect(composer(page)).toBeFocused();
  await press("Shift+Tab", "h", "i");
  await expect(composer(page)).toHaveValue("hi");
});
