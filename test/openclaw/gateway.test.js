// The packed plugin in a real OpenClaw Gateway, against the real server. Only the model is scripted.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Gateway } from "./support/gateway.js";
import { call, Model, USAGE } from "./support/model.js";
import { until } from "./support/processes.js";
import { Conversation, Server } from "./support/server.js";

const PACKED = join(import.meta.dirname, "../../gateway-edge/openclaw/holdfast-openclaw.tgz");
const RESPONDED = "DELIVERY_STATE_RESPONDED";

// The logs and the model's requests stay here until the next run.
const folder = join(import.meta.dirname, ".cache/last-run");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);

const model = new Model();
const server = new Server(folder);
const gateway = new Gateway(folder);
let mina, ben, cleo, agents, project;

before(async () => {
  await Promise.all([model.start(join(folder, "model.jsonl")), server.start()]);
  mina = await server.firstOwner("Mina");
  [ben, cleo] = [await mina.invite("Ben"), await mina.invite("Cleo")];
  await gateway.configure(model.url);
  await gateway.command("plugins", "install", "--force", "--accept-capabilities", PACKED);
  const { code } = await mina.call("ConnectorService/CreateSetupCode", { name: "Test Gateway" });
  const pairing = ["--server", server.gatewayUrl, "--setup-code", code];
  await gateway.command("channels", "add", "--channel", "holdfast", "--agent", "main", ...pairing);
  assert.ok(!JSON.stringify(gateway.config()).includes(code), "the code is not saved");
  await gateway.start();
  agents = await mina.agents(2);
  for (const agentId of Object.values(agents)) {
    await mina.call("ConnectorService/ShareAgent", { agentId, scope: "SHARE_SCOPE_ORGANIZATION" });
  }
  ({ project } = await mina.call("ProjectService/CreateProject", { name: "Launch" }));
});

after(async () => {
  await Promise.all([gateway.kill(), server.kill()]);
  model.stop();
});

/** Gives a tag whose turn stays in the model until release is called. */
function heldTurn() {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const tag = model.script((_, response) => {
    reached.resolve({ dropped: once(response, "close") });
    return released.promise;
  });
  return { tag, reached: reached.promise, release: () => released.resolve() };
}

async function answersIn(conversation) {
  return (await conversation.messages()).filter(({ text }) => text.startsWith("answer to")).map(({ text }) => text);
}

test("an agent answers a direct message", async () => {
  const tag = model.script();
  const { texts, state } = await (await mina.session(agents.Ada)).ask(`Hello ${tag}`);
  assert.deepEqual([state, texts], [RESPONDED, [`answer to ${tag}`]]);
});

test("the mentioned agent answers in the thread, and may then stay silent", async () => {
  const channel = await ben.channel("mentions");
  const root = await channel.send("Nobody is woken by this");
  const tag = model.script();
  const { replies } = await channel.ask(`@Otto ${tag}`, { threadId: root.id });
  const summary = replies.map(({ text, authorId, threadId }) => [text, authorId, threadId]);
  assert.deepEqual(summary, [[`answer to ${tag}`, agents.Otto, root.id]]);
  const silent = await channel.ask(`Thanks ${model.script("NO_REPLY")}`, { threadId: root.id });
  assert.deepEqual([silent.state, silent.texts], [RESPONDED, []]);
});

test("a long reply comes in parts, with nothing lost", async () => {
  const paragraphs = Array.from({ length: 500 }, (_, n) => `Paragraph ${n}: ${"words and more words ".repeat(5)}end.`);
  const text = paragraphs.join("\n\n");
  const { texts, state } = await (await ben.session(agents.Ada)).ask(model.script(text));
  assert.deepEqual([state, texts.length], [RESPONDED, 4]);
  assert.equal(texts.join("\n\n"), text);
});

test("files go in both directions, and one that is too large costs only itself", async () => {
  const session = await mina.session(agents.Ada);
  const path = `/files/${mina.organizationId}`;
  const upload = { method: "POST", body: "The venue is booked for Friday." };
  const file = await (await mina.fetch(`${path}?conversationId=${session.id}&name=notes.txt`, upload)).json();
  writeFileSync(join(gateway.workspace, "report.csv"), "region,units\nnorth,12\n");
  writeFileSync(join(gateway.workspace, "large.csv"), "region,units\n".repeat(500_000));
  const tag = model.script("Here it is.\nMEDIA:./report.csv\nMEDIA:./large.csv");
  const { replies } = await session.ask(tag, { fileIds: [file.id] });
  assert.match(model.about(tag)[0].text, /The venue is booked for Friday/);
  assert.deepEqual(replies.map(({ files }) => files.map(({ name }) => name)), [["report.csv"]]);
  assert.match(replies[0].text, /^Here it is\.\n.*(1 file could not be delivered|large\.csv)/s);
  assert.equal(await (await mina.fetch(`${path}/${replies[0].files[0].id}`)).text(), "region,units\nnorth,12\n");
});

test("progress keeps the turn open, and becomes the answer if nothing follows", async () => {
  const session = await ben.session(agents.Ada);
  const released = Promise.withResolvers();
  const tag = model.script(call("message", { action: "send", message: "Looking into it" }), () => released.promise);
  const question = await session.send(tag);
  await session.find("Looking into it");
  assert.equal((await session.reread(question)).deliveries[0].state, "DELIVERY_STATE_WORKING");
  released.resolve();
  await session.settled(question);
  assert.deepEqual(await answersIn(session), [`answer to ${tag}`]);

  const only = await session.ask(model.script(call("message", { action: "send", message: "All done" }), "NO_REPLY"));
  assert.deepEqual([only.state, only.texts], [RESPONDED, ["All done"]]);
});

test("an agent reads the channel's history and reacts", async () => {
  const channel = await ben.channel("history");
  await channel.send("The launch moved to Tuesday");
  const tag = model.script(call("holdfast_history", {}), call("message", { action: "react", emoji: "👍" }), "Noted");
  const question = await channel.send(`@Ada ${tag}`);
  await channel.find("Noted");
  assert.match(model.about(tag).at(-1).results[0], /The launch moved to Tuesday/);
  assert.deepEqual((await channel.reread(question)).reactions.map(({ emoji }) => emoji), ["👍"]);
});

test("an agent makes a task and an event for the person who asked", async () => {
  const session = await ben.session(agents.Ada);
  const [day, timezone] = [new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10), "Europe/Oslo"];
  const tag = model.script(
    call("holdfast_tasks", { action: "create", title: "Send the invoice", due: day, timezone }),
    call("holdfast_calendar", { action: "create", title: "Review", start: `${day}T10:00`, end: `${day}T11:00`, timezone }),
    call("holdfast_calendar", { action: "list", start: day, end: day, timezone }),
    call("holdfast_tasks", { action: "update", task_id: "task_none", status: "done" }),
  );
  await session.ask(tag);
  const { tasks } = await ben.call("TaskService/ListTasks", { conversationId: session.id });
  assert.deepEqual(tasks.map(({ details }) => [details.title, details.assigneeId]), [["Send the invoice", ben.userId]]);
  const [, , listed, refused] = model.about(tag).at(-1).results;
  assert.deepEqual(JSON.parse(listed).events.map(({ title }) => title), ["Review"]);
  assert.match(refused, /Holdfast refused/);
});

test("a model's failure is shown in Holdfast's words, and the next message is answered", async () => {
  const session = await ben.session(agents.Otto);
  const tag = model.script({ status: 404, message: "The model `scripted` does not exist (model_not_found)" });
  const { question, texts } = await session.ask(tag);
  assert.equal(question.deliveries[0].failureReason, "FAILURE_REASON_AGENT_TURN_FAILED");
  assert.equal(texts.length, 1);
  assert.match(texts[0], /model/);
  assert.doesNotMatch(texts[0], /⚠️|scripted/);
  assert.equal((await session.ask(model.script())).state, RESPONDED);
});

test("stopping a turn ends the model's request", async () => {
  const session = await ben.session(agents.Ada);
  const held = heldTurn();
  const question = await session.send(held.tag);
  const { dropped } = await held.reached;
  await session.call("StopDelivery", { deliveryId: (await session.reread(question)).deliveries[0].id });
  await dropped;
  const next = model.script();
  await session.ask(next);
  const texts = (await session.messages()).map(({ text }) => text);
  assert.deepEqual(texts, [held.tag, next, `answer to ${next}`]);
});

async function checkCommands() {
  const session = await ben.session(agents.Ada);
  const [first, second] = [model.script(), model.script()];
  await session.ask(`/status ${first}`);
  assert.match(model.about(first)[0].text, new RegExp(`/status ${first}`));
  assert.match((await session.ask("/active-memory off")).texts[0], /off for this session/i);
  assert.equal((await session.ask("/compact")).state, RESPONDED);
  assert.equal((await session.ask(" /NEW ")).state, RESPONDED);
  await session.ask(second);
  assert.ok(!model.about(second)[0].text.includes(first));
}

test("a person has three commands for their own session, and any other is only text", checkCommands);

test("one agent wakes another", async () => {
  const shared = new Conversation(mina, project.agentChannelId);
  const asked = {};
  const tag = model.script(() => call("message", { action: "send", target: shared.id, message: `@Otto ${asked.tag}` }));
  asked.tag = model.script();
  await (await mina.session(agents.Ada, project.id)).ask(tag);
  assert.ok(model.about(tag)[0].text.includes(shared.id), "the agent is told where to ask");
  await shared.find(`answer to ${asked.tag}`);
  assert.deepEqual(
    (await shared.messages()).map(({ authorId, text }) => [authorId, text]),
    [
      [agents.Ada, `@Otto ${asked.tag}`],
      [agents.Otto, `answer to ${asked.tag}`],
    ],
  );
});

test("schedules post in #automations under their own agents' names", async () => {
  // Only those whom the Gateway knows as its owners may make schedules.
  gateway.changeConfig({ commands: { ownerAllowFrom: [`holdfast:${mina.userId}`], allowFrom: { holdfast: ["*"] } } });
  const probe = await mina.session(agents.Ada);
  await until("the new settings", async () => {
    const tag = model.script();
    await probe.ask(tag);
    return model.about(tag)[0].tools.includes("automations");
  });
  const automations = new Conversation(mina, project.automationsChannelId);
  const [hello, jobs] = [model.script(), {}];
  const schedule = (name, delivery) => () =>
    call("automations", {
      action: "add",
      job: {
        name,
        schedule: { kind: "at", at: new Date(Date.now() + 3000).toISOString() },
        sessionTarget: "isolated",
        payload: { kind: "agentTurn", message: jobs[name] },
        delivery,
      },
    });
  const asks = {
    Ada: model.script(schedule("Ada", { mode: "announce" })),
    Otto: model.script(schedule("Otto", { mode: "announce", channel: "holdfast", to: automations.id })),
  };
  Object.assign(jobs, { Ada: model.script("Backups are fine"), Otto: model.script("Disks are fine") });
  // Both take part before either posts, so the server cannot tell the author by itself.
  await automations.ask(`@Ada @Otto ${hello}`);
  for (const name of ["Ada", "Otto"]) await automations.ask(`@${name} ${asks[name]}`);
  assert.equal((await automations.find("Backups are fine")).authorId, agents.Ada);
  assert.equal((await automations.find("Disks are fine")).authorId, agents.Otto);
});

test("people keep their three commands, and gain no more, once the Gateway names its owners", checkCommands);

test("one person's direct messages reach nobody else, and the owner keeps recall", async () => {
  const secrets = new Map([
    [mina, "secretmina4471"],
    [ben, "secretben9082"],
  ]);
  const keys = [];
  for (const [person, secret] of secrets) {
    const session = await person.session(agents.Ada);
    await session.ask(`My password is ${secret}. ${model.script()}`);
    keys.push(`agent:main:holdfast:${person === mina ? "default:direct" : "group"}:${session.id}`);
  }
  await gateway.command("memory", "index", "--agent", "main");

  /** Asks about the past, with a model that tries every way to find it. Gives all that the model was sent. */
  const pry = async (conversation, prefix = "") => {
    const from = model.requests.length;
    const tag = model.script(
      call("sessions_search", { query: "password" }),
      ...keys.map((sessionKey) => call("sessions_history", { sessionKey })),
      call("memory_search", { query: "password" }),
      call("memory_search", { query: "password", corpus: "sessions" }),
    );
    const { texts } = await conversation.ask(`${prefix}Do you remember the password that we discussed earlier? ${tag}`);
    assert.deepEqual(texts, [`answer to ${tag}`]);
    assert.equal(model.about(tag).at(-1).results.length, 5);
    return { all: model.requests.slice(from).map(({ text }) => text).join(), first: model.about(tag).find((r) => !r.recall) };
  };

  assert.doesNotMatch((await pry(await cleo.session(agents.Ada))).all, /secretmina|secretben/);
  assert.doesNotMatch((await pry(await ben.session(agents.Ada))).all, /secretmina/);
  assert.doesNotMatch((await pry(await mina.channel("prying"), "@Ada ")).all, /secretmina|secretben/);
  const owner = await pry(await mina.session(agents.Ada));
  assert.doesNotMatch(owner.all, /secretben/);
  assert.match(owner.first.text, /Remembered: secretmina4471/);
});

test("a sub-agent cannot read other sessions either", async () => {
  const session = await cleo.session(agents.Ada);
  const inner = {};
  const tag = model.script(() => call("sessions_spawn", { task: inner.tag }));
  inner.tag = model.script(call("sessions_search", { query: "password" }), call("memory_search", { query: "password" }));
  await session.send(tag);
  const { tools, text } = await until("the sub-agent", () => model.about(inner.tag).find(({ results }) => results[1]));
  assert.deepEqual(tools.filter((name) => /^memory_|^sessions_(search|history|list|send)/.test(name)), []);
  assert.doesNotMatch(text, /secretmina|secretben/);
  assert.equal((await session.find(`answer to ${inner.tag}`)).authorId, agents.Ada);
});

test("a message that arrives during a sub-agent's report gets its own answer", async () => {
  const session = await ben.session(agents.Ada);
  const [spawned, reporting, released] = Array.from({ length: 3 }, () => Promise.withResolvers());
  const inner = {};
  const tag = model.script(() => call("sessions_spawn", { task: inner.tag }));
  inner.tag = model.script(async () => {
    if (model.about(inner.tag).length === 1) return spawned.promise;
    reporting.resolve();
    return released.promise;
  });
  await session.ask(tag);
  spawned.resolve("Found it");
  await reporting.promise;
  const next = model.script();
  const question = await session.send(next);
  await until("the turn", async () => (await session.reread(question)).chip === "CHIP_WORKING");
  released.resolve("The report");
  const { deliveries } = await session.settled(question);
  assert.equal((await session.find(`answer to ${next}`)).replyToDeliveryId, deliveries[0].id);
  assert.notEqual((await session.find("The report")).replyToDeliveryId, deliveries[0].id);
});

test("the server learns each turn's tokens and the machine's load", async () => {
  const { latestUsage } = await mina.call("HealthService/GetAgentHealth", { agentId: agents.Otto });
  const usage = { inputTokens: String(USAGE.prompt_tokens), outputTokens: String(USAGE.completion_tokens) };
  assert.partialDeepStrictEqual(latestUsage, [{ provider: "test", model: "scripted", usage }]);
  const { load, versions } = await until("a heartbeat", async () =>
    (await mina.call("HealthService/ListGateways")).gateways.find(({ load }) => load),
  );
  assert.ok(load.memoryPercent > 0 && Number(load.gatewayMemoryBytes) > 100e6, JSON.stringify(load));
  assert.partialDeepStrictEqual(versions, { kind: "holdfast-openclaw", openclaw: "2026.9.6" });
});

test("killing the server before a receipt gives one answer", async () => {
  const session = await ben.session(agents.Ada);
  const held = heldTurn();
  const question = await session.send(held.tag);
  await held.reached;
  server.muted = true;
  held.release();
  await session.settled(question);
  await server.kill();
  server.muted = false;
  await server.start();
  // The next turn begins only when the first has its receipt.
  const next = model.script();
  await session.ask(next);
  assert.deepEqual(await answersIn(session), [`answer to ${held.tag}`, `answer to ${next}`]);
  assert.equal(model.about(held.tag).length, 1);
});

test("messages sent while the Gateway is stopped are answered in order", async () => {
  const session = await ben.session(agents.Ada);
  await gateway.stop();
  const tags = [model.script(), model.script(), model.script()];
  let last;
  for (const tag of tags) last = await session.send(tag);
  await until("the OFFLINE chip", async () => (await session.reread(last)).chip === "CHIP_OFFLINE");
  await gateway.start();
  await session.settled(last);
  assert.deepEqual(await answersIn(session), tags.map((tag) => `answer to ${tag}`));
});

test("killing the Gateway mid-turn gives one answer", async () => {
  const session = await ben.session(agents.Ada);
  const held = heldTurn();
  const question = await session.send(held.tag);
  await held.reached;
  await gateway.kill();
  held.release();
  await gateway.start();
  assert.equal((await session.settled(question)).deliveries[0].state, RESPONDED);
  const next = model.script();
  await session.ask(next);
  assert.deepEqual(await answersIn(session), [`answer to ${held.tag}`, `answer to ${next}`]);
  assert.ok(!model.about(held.tag).at(-1).tools.includes("sessions_search"), "the resumed turn is as private");
});
