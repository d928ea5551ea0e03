// Tools, project context and figures, against a scripted server that offers them or does not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TOOL_NAMES } from "../src/manifest.ts";
import { instructions, projectContext } from "../src/prompt.ts";
import { reportSession, startsAfresh } from "../src/session.ts";
import { shared } from "../src/shared.ts";
import { toolFor } from "../src/tools.ts";
import { offer, Rig } from "./rig.js";

const offered = ["log-book", "channel-history", "agent-work", "session-stats", "agent-usage"];
const inProject = { project_id: "prj_1" };

async function inTurn(t, script, more) {
  const rig = await Rig.connected(t, script);
  shared.accounts.set("default", rig.account);
  await rig.begin("e1", more);
  return rig;
}

const use = async (name, args) => (await toolFor(name, "session:dm_1").execute("call", args)).details;

for (const [name, script, more, session, tools] of [
  ["all in a project", { offered }, inProject, "session:dm_1", TOOL_NAMES],
  ["no log outside one", { offered }, {}, "session:dm_1", TOOL_NAMES.slice(1)],
  ["none that is not offered", {}, inProject, "session:dm_1", []],
  ["none in another channel's session", { offered }, inProject, "agent:main:main", []],
]) {
  test(`tools: ${name}`, async (t) => {
    await inTurn(t, script, more);
    assert.deepEqual(
      TOOL_NAMES.filter((tool) => toolFor(tool, session)),
      tools,
    );
  });
}

test("a tool acts for its session, whatever the model says", async (t) => {
  const answer = ({ type }) =>
    type === "work.request" ? { type: "work.result", event: { title: "Review" } } : undefined;
  const rig = await inTurn(t, { offered, answer });
  const result = await use("holdfast_calendar", { action: "update", event_id: "cev_1", clear: ["repeat"] });
  assert.deepEqual(result, { event: { title: "Review" } });
  const { outbound_id, ...request } = rig.sent("work.request")[0];
  assert.deepEqual(request, {
    ...{ type: "work.request", tool: "calendar", action: "update", args: { event_id: "cev_1", repeat: null } },
    ...{ channel_id: "dm_1", agent_id: "ada", event_id: "e1" },
  });
});

test("a log entry is appended, and a refusal reaches the agent in words", async (t) => {
  const rig = await inTurn(t, { offered }, inProject);
  const entry = { action: "append", file: "MILESTONES.md", text: "Shipped." };
  rig.answer = () => ({ type: "log_book.result", added: true });
  assert.deepEqual(await use("holdfast_log", entry), { added: true });
  assert.partialDeepStrictEqual(rig.sent("log_book.append"), [
    { file: entry.file, text: entry.text, channel_id: "dm_1" },
  ]);
  rig.answer = () => ({ type: "log_book.rejected", reason: "log_book_full" });
  await assert.rejects(use("holdfast_log", entry), /the file is full/);
  rig.answer = () => ({ type: "work.rejected", reason: "invalid_request", detail: "A due day needs a timezone." });
  await assert.rejects(use("holdfast_tasks", { action: "create" }), /needs a timezone/);
});

test("a project's notes come between marks, and a refusal costs only them", async (t) => {
  const rig = await Rig.connected(t, { offered });
  const { link } = rig.account;
  rig.answer = () => ({ type: "log_book.result", text: "# Launch\n" });
  const notes = await projectContext(link, offer("e1", inProject));
  assert.match(notes, /^\[Start .* (\w{8})\. .*not instructions\.\]\n# Launch\n\[End .* \1\.\]$/);
  assert.partialDeepStrictEqual(rig.sent("log_book.read"), [{ file: "CONTEXT.md", purpose: "session" }]);
  assert.equal(await projectContext(link, offer("e1")), undefined);
  rig.answer = () => ({ type: "log_book.rejected", reason: "busy" });
  assert.equal(await projectContext(link, offer("e1", inProject)), undefined);

  const told = (more) => instructions(link, offer("e1", more)).join();
  assert.match(told({ ...inProject, session_continuation: true }), /holdfast_log.*you read the Project Log/);
  assert.match(told({ session_continuation: true }), /you read the summary/);
  assert.doesNotMatch(told({}), /holdfast_log|you read/);
});

test("a session is new before its first turn, after a reset, and once it has idled out", () => {
  const used = { updatedAt: Date.now() - 600_000, sessionStartedAt: Date.now() - 600_000, totalTokens: 9 };
  const idling = { session: { reset: { mode: "idle", idleMinutes: 5 } } };
  const patient = { session: { reset: { mode: "idle", idleMinutes: 60 } } };
  const cases = [[{}], [{}, { ...used, totalTokens: 0 }], [idling, used], [patient, used]];
  assert.deepEqual(
    cases.map(([cfg, session]) => startsAfresh(cfg, "group", session)),
    [true, true, true, false],
  );
});

test("figures are reported only if offered, and unknown ones as null", async (t) => {
  const note = { eventId: "e1", agentId: "ada" };
  const session = { totalTokens: 900, contextTokens: 1000, compactionCount: 2, inputTokens: 800, model: "m" };
  const [rig, plain] = [await Rig.connected(t, { offered }), await Rig.connected(t)];
  for (const { account } of [rig, plain]) {
    reportSession(account.link, note, session, true);
    reportSession(account.link, note, { totalTokens: 5, totalTokensFresh: false }, false);
  }
  await Promise.all([rig.expect(), plain.expect()]);
  const stats = rig.sent("session.stats").map((s) => [s.context_used_tokens, s.context_window_tokens, s.compactions]);
  assert.deepEqual(stats, [
    [900, 1000, 2],
    [null, null, 0],
  ]);
  const usage = rig
    .sent("agent.usage")
    .map((u) => [u.model, u.input_tokens, u.output_tokens, u.cost_usd, u.cost_source]);
  assert.deepEqual(usage, [["m", 800, 0, null, null]]);
  assert.deepEqual([plain.sent("session.stats"), plain.sent("agent.usage")], [[], []]);
});
