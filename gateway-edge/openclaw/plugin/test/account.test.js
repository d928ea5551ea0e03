import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { classify } from "../src/outbound.ts";
import { offer, Rig } from "./rig.js";

const reply = { id: "q", conversation: "dm_1", eventId: "e1" };

test("the last progress becomes the answer under its own id", async (t) => {
  const rig = await Rig.connected(t);
  await rig.begin("e1");
  await rig.account.send({ ...reply, text: "Done", progress: true });
  await rig.end("e1");
  await rig.expect("progress e1 Done", "reply e1 Done");
  assert.deepEqual(
    rig.sent("message.outbound").map((frame) => frame.outbound_id),
    ["q", "q"],
  );
});

test("long turns do not keep others from starting", async (t) => {
  const rig = await Rig.connected(t);
  for (let n = 0; n < 20; n++) await rig.begin(`e${n}`, { channel_id: `dm_${n}` });
});

test("a reply is written again after its socket is lost", async (t) => {
  const rig = await Rig.connected(t);
  await rig.begin("e1");
  rig.answer = () => {
    rig.answer = () => undefined;
    rig.socket.terminate();
    return null;
  };
  assert.deepEqual((await rig.account.send({ ...reply, text: "Yes" })).messageIds, ["msg:q"]);
  await rig.expect("reply e1 Yes", "close 1006", "announce", "working e1", "reply e1 Yes");
});

test("a reply in doubt is sent from its first missing part", async (t) => {
  const answer = ({ type, outbound_id }) => {
    if (type !== "message.outbound.status") return undefined;
    return {
      type: `${type}.result`,
      ...(outbound_id === "q" ? { status: "sent", message_id: "old" } : { status: "not_sent" }),
    };
  };
  const rig = await Rig.connected(t, { answer });
  const { messageIds } = await rig.account.send({ ...reply, text: "x".repeat(50_000), inDoubt: true });
  assert.deepEqual(messageIds, ["old", "msg:q:2", "msg:q:3"]);
  await rig.expect("reply e1 2/3", "reply e1 3/3");
});

test("files that are lost at any step are counted, and the text arrives", async (t) => {
  const onRequest = (request, response) => {
    const index = new URL(request.url, "http://server").searchParams.get("index");
    const answer = index === "1" ? { code: "storage_full" } : { file_id: `file_${index}` };
    request.resume().on("end", () => response.writeHead(answer.code ? 507 : 200).end(JSON.stringify(answer)));
  };
  const rig = await Rig.connected(t, { onRequest });
  const file = async () => ({ name: "a.txt", content: new Uint8Array(3) });
  const files = [file, file, async () => undefined, ...Array(5).fill(file)];
  const refusal = { type: "message.outbound.rejected", reason: "attachments_unavailable" };
  rig.answer = (frame) => (frame.attachments ? refusal : undefined);
  await rig.account.send({ ...reply, text: "Here", files });
  assert.deepEqual(
    rig.sent("message.outbound").map(({ body, attachments }) => [body, attachments]),
    [
      ["Here\n\n(3 files could not be delivered.)", ["file_0", "file_3", "file_4", "file_5", "file_6"]],
      ["Here\n\n(8 files could not be delivered.)", undefined],
    ],
  );
});

test("a notice without a receipt survives a restart", async (t) => {
  const rig = await Rig.connected(t);
  await rig.begin("e1");
  rig.answer = (frame) => (frame.notice ? null : undefined);
  await rig.end("e1", { cause: "setup" });
  await rig.expect("notice e1 setup");
  rig.answer = () => undefined;
  await rig.restart();
  await rig.expect("announce", "notice e1 setup");
  await rig.restart();
  await rig.expect("announce");
});

test("a turn that a restart cut short holds its conversation, and gets the sends that name no message", async (t) => {
  const rig = await Rig.connected(t);
  await rig.begin("e1");
  const kindOf = (send) => {
    const { eventId, progress } = classify(rig.account, { to: "dm_1@ada", deliveryQueueId: "q", ...send });
    return eventId ? (progress ? "progress" : "answer") : "post";
  };
  assert.deepEqual([kindOf({}), kindOf({ replyToId: "e1" }), kindOf({ replyToId: "e9" })], ["post", "answer", "post"]);
  await rig.restart();
  await rig.expect("resumed e1", "announce", "working e1");
  const sends = [
    {},
    { deliveryQueueId: undefined },
    { to: "dm_1@otto" },
    { deliveryQueueId: "cron-direct-delivery:1" },
  ];
  assert.deepEqual(sends.map(kindOf), ["answer", "progress", "post", "post"]);
  rig.send(offer("e2"));
  await rig.expect("ack e2");
  await rig.end("e1", { cause: "temporary" });
  await rig.expect("turn e2", "working e2"); // The server has gone on, and needs no notice.
  await rig.restart();
  await rig.expect("resumed e2", "announce", "working e2");
  await rig.end("e2", { cause: "temporary" });
  await rig.expect("notice e2 temporary");
});

for (const offered of [[], ["machine-stats"]]) {
  test(`a heartbeat has new agents before it, and load only if offered (${offered.length})`, async (t) => {
    const machine = { cpu_percent: 1, memory_percent: 2 };
    const rig = await Rig.connected(t, { welcome: { heartbeat_ms: 10 }, offered, machine });
    rig.agents = [];
    await rig.expect("announce");
    const [ping] = await once(rig, "ping");
    assert.deepEqual([ping.openclaw_version, ping.machine], ["2026.9.6", offered.length ? machine : undefined]);
    rig.send({ type: "pong", load_protection: false });
    await rig.expect();
    assert.equal(rig.account.link.loadProtection, false);
  });
}
