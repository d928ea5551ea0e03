import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { resolveAccount } from "../src/config.ts";
import { serverAddress } from "../src/http.ts";
import { pairAccount, withAccount } from "../src/setup.ts";

test("a server's address is HTTPS, or HTTP to this computer", () => {
  assert.equal(serverAddress(" HTTPS://Chat.Example.org:443/team/ "), "https://chat.example.org/team");
  for (const host of ["localhost", "127.0.0.1:7420", "[::1]"])
    assert.equal(serverAddress(`http://${host}`), `http://${host}`);
  for (const host of ["chat.example.org", "127.0.0.1.example.org", "localhost.example.org", "192.0.2.1"]) {
    assert.throws(() => serverAddress(`http://${host}`), /only to this computer/);
  }
  assert.throws(() => serverAddress("chat.example.org:7420"), /must start with https/);
  assert.throws(() => serverAddress("https://me@example.org"), /user name/);
});

/** A code is an HTTP status, or the organization that it pairs with. */
async function pairingServer(t) {
  const server = createServer(async (request, response) => {
    const { code } = await json(request);
    response.writeHead(Number(code) || 200, { location: request.url });
    response.end(JSON.stringify({ connector_token: "token", connector_id: `con_${code}`, org_id: code }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("each organization gets one account", async (t) => {
  const server = await pairingServer(t);
  let cfg = {};
  const add = async (id, input) => {
    cfg = withAccount(cfg, id, await pairAccount(cfg, id, input));
  };
  await add("default", { server, setupCode: " org_a\n" });
  await add("work", { server, setupCode: "org_b" });
  await add("work", { setupCode: "org_b" });
  await assert.rejects(add("default", { server, setupCode: "org_c" }), /another organization/);
  await assert.rejects(add("third", { server, setupCode: "org_b" }), /--account work/);
  assert.deepEqual(
    [undefined, "Work"].map((id) => resolveAccount(cfg, id).credential.organizationId),
    ["org_a", "org_b"],
  );
});

test("a failed pairing names its cause, and follows no redirect", async (t) => {
  const server = await pairingServer(t);
  for (const [setupCode, words] of [
    ["404", /unknown, used/],
    ["410", /expired/],
    ["307", /HTTP 307/],
    [" ", /--setup-code/],
  ]) {
    await assert.rejects(pairAccount({}, "default", { server, setupCode }), words);
  }
  await assert.rejects(pairAccount({}, "group", { server, setupCode: "org_a" }), /cannot be an account's name/);
});
