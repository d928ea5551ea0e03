import assert from "node:assert/strict";
import { test } from "node:test";
import { parseAddress } from "../src/address.ts";
import { failureCause } from "../src/failure.ts";
import { allowedCommand, chatKindOf, isDenied, sessionKey } from "../src/privacy.ts";

test("a failure's cause is read from OpenClaw's words", () => {
  for (const [text, cause] of [
    ["returned a billing error (429)", "ai_account"],
    ["Authentication failed", "ai_account"],
    ["returned HTTP 429 before replying. It may be quota or billing", "rate_limit"],
    ["API rate limit reached", "rate_limit"],
    ['Missing API key for provider "x". Configure the gateway auth', "setup"],
    ["The configured model is unavailable", "setup"],
    ["Context overflow", "context_full"],
    ["Request timed out", "temporary"],
    ["Something went wrong", "unknown"],
  ]) {
    assert.equal(failureCause({ isError: true, text }), cause, text);
    assert.equal(failureCause({ text }), undefined, "an agent may say the same");
  }
});

test("only the owner's direct conversation has recall, and none has the session tools", () => {
  for (const [channel_id, sender, kind] of [
    ["dm_1", { is_owner: true }, "direct"],
    ["dm_1", {}, "group"],
    ["dm_1", { is_owner: true, is_agent: true }, "group"],
    ["ch_1", { is_owner: true }, "channel"],
  ]) {
    assert.equal(chatKindOf({ channel_id, sender }), kind);
    const key = sessionKey("work", "ada", kind, channel_id);
    const denied = ["sessions_search", "memory_search", "read"].map((tool) => isDenied(tool, key));
    assert.deepEqual(denied, [true, kind !== "direct", false], key);
  }
  assert.ok(!isDenied("sessions_search", "agent:ada:main"));
});

test("three commands are allowed, bare, in a person's direct conversation", () => {
  const command = (body, channel_id = "dm_1") => allowedCommand({ channel_id, body, sender: {} });
  assert.deepEqual(
    [" /NEW\r\n", "/compact", "/active-memory  Off"].map((body) => command(body)),
    ["/new", "/compact", "/active-memory off"],
  );
  for (const body of ["/bash ls", "/new /elevated on", "/new\n/exec", "/active-memory off --global", "/newer"]) {
    assert.equal(command(body), undefined, body);
  }
  assert.equal(command("/new", "ch_1"), undefined);
});

test("a target is a conversation, with or without its author", () => {
  assert.deepEqual(parseAddress(" Holdfast:CH_1a@Ops "), { conversation: "ch_1a", agentId: "ops" });
  assert.deepEqual(parseAddress("channel:dm_1"), { conversation: "dm_1", agentId: undefined });
  assert.equal(parseAddress("#general"), undefined);
});
