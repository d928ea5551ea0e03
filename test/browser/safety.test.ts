import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { button, composer, expect, message, messages, sidebar, test } from "./support/fixtures";
import { Gateway } from "./support/gateway";

const markup = `<img src=x onerror="document.title='ran'">`;

test("hostile Markdown, file names and agent names stay text", async ({ mina, open }) => {
  const agent = await new Gateway(mina, markup).pair();
  const page = await open(mina, `c/${agent.conversationId}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(sidebar(page)).toContainText(markup);

  const name = `${markup}.svg`;
  await page
    .locator("input[type=file]")
    .setInputFiles({ name, mimeType: "image/svg+xml", buffer: Buffer.from("<svg onload='alert(1)'/>") });
  await expect(page.getByText("24 B")).toBeVisible();
  await composer(page).fill("Look");
  await composer(page).press("Enter");
  await expect(message(page, "Look").getByRole("link")).toContainText("<img src=x onerror=");

  const lines = [
    markup,
    "<script>alert(1)</script>",
    "[a](javascript:alert(1))",
    "[b](JaVa&#83;cript:alert(1))",
    "[c](data:text/html,x)",
    "[d](/session)",
  ];
  const picture = "![tracker](http://127.0.0.1:9/pixel.png)";
  (await agent.turn("Look")).reply(
    [...lines, picture, `\`\`\`html"><b>\n${markup}\n\`\`\``, `| ${markup} |\n|-|`].join("\n\n"),
  );
  const reply = message(page, "alert(1)");
  await expect(reply).toContainText("<script>alert(1)</script>");
  await expect(reply.getByRole("columnheader")).toHaveText(markup);
  await expect(reply.locator("code")).toHaveText(markup);
  await expect(reply.getByRole("link")).toHaveText(["tracker"]);
  await expect(page.locator("#app :is(img, script, iframe, [onerror])")).toHaveCount(0);

  await page.keyboard.press("Control+k");
  await expect(page.getByRole("option").filter({ hasText: markup })).toHaveCount(1);
  await expect(page).not.toHaveTitle("ran");
});

test("Markdown that is built to be slow or deep still shows", async ({ mina, open }) => {
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  const texts = [
    ">".repeat(39_000),
    "[".repeat(39_000),
    "*a ".repeat(13_000),
    `${"**a _b ".repeat(2500)}${" b_ a**".repeat(2500)}`,
    "- ".repeat(19_000),
    "@".repeat(39_000),
  ];
  for (const [n, text] of texts.entries()) {
    await mina.send(general, `${text}\n\nend ${n}`);
    await expect(messages(page).getByText(`end ${n}`)).toBeInViewport();
  }
});

test("the content security policy stops scripts and HTML made from strings", async ({ mina, open, tolerated }) => {
  tolerated.push(/Trusted(HTML|Script)|Content Security Policy/);
  const page = await open(mina, "");
  await expect(page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), markup)).rejects.toThrow(
    /TrustedHTML/,
  );
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow();
});

test("the cookie is HttpOnly and SameSite, and of no use to another origin", async ({ mina, open, tolerated }) => {
  const general = await mina.channel("general");
  const page = await open(mina, `c/${general}`);
  expect(await page.context().cookies()).toMatchObject([
    { httpOnly: true, sameSite: expect.stringMatching(/Lax|Strict/) },
  ]);
  expect(await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    mina.account.token,
  );

  const attempt = async ({ url, body }: { url: string; body: string }) => {
    const send = `${url}/holdfast.v1.ChatService/SendMessage`;
    const headers = { "Content-Type": "application/json" };
    await fetch(send, { method: "POST", mode: "no-cors", credentials: "include", headers, body });
    const api = await fetch(send, { method: "POST", credentials: "include", headers, body }).then(
      ({ ok }) => ok,
      () => false,
    );
    const pushes = await new Promise((resolve) => {
      const socket = new WebSocket(`${url.replace("http", "ws")}/nats`);
      socket.onopen = () => socket.send('CONNECT {"verbose":false}\r\nPING\r\n');
      socket.onmessage = async ({ data }) => (await new Response(data).text()).includes("PONG") && resolve(true);
      socket.onclose = () => resolve(false);
    });
    return { api, pushes };
  };
  const request = (text: string) => ({
    url: mina.url,
    body: JSON.stringify({
      organizationId: mina.account.organizationId,
      conversationId: general,
      text,
      clientMessageId: text,
    }),
  });
  expect(await page.evaluate(attempt, request("From the app"))).toEqual({ api: true, pushes: true });

  // Another port of this host is the same site, so the browser does send the cookie from it.
  const other = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end("<title>Other</title>"),
  ).listen(0, "127.0.0.1");
  await once(other, "listening");
  tolerated.push(/CORS|WebSocket connection|Failed to load resource/);
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);
  other.close();
  expect(await page.evaluate(attempt, request("From elsewhere"))).toEqual({ api: false, pushes: false });
  expect(await mina.texts(general)).toEqual(["From the app"]);
});

test("a tab whose access ends leaves the organization at its next step", async ({ mina, open, tolerated }) => {
  tolerated.push(/status of 40[134]/);
  const omar = await mina.invite("Omar");
  const general = await mina.channel("general");
  await mina.send(general, "For members");
  const page = await open(omar, `c/${general}`);
  await expect(message(page, "For members")).toBeVisible();
  await mina.call("OrganizationService/RemoveMember", { userId: omar.account.userId });
  await page.keyboard.press("Alt+ArrowDown");
  await expect(page.getByText("You’re in no organization")).toBeVisible();
  await omar.call("AccountService/SignOut");
  await expect(button(page, "Sign in")).toBeVisible();
});

test("a sign-in in one tab changes the person in the others", async ({ mina, open }) => {
  const omar = await mina.invite("Omar");
  const page = await open(mina, `c/${await mina.channel("general")}`);
  await composer(page).fill("Mina's draft");
  await (await page.context().newPage()).goto(`${mina.url}/signin#token=${omar.account.token}`);
  await expect(button(sidebar(page), "Omar")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
});
