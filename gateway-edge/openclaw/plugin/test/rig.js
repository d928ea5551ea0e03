// An account and a scripted server, joined by a real socket. Turns wait for the test to end them.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { Account } from "../src/account.ts";
import { HOST, PROTOCOL, REQUIRED_CAPABILITIES } from "../src/protocol.ts";
import { Store } from "../src/store.ts";

const log = { info() {}, warn() {}, error() {} };

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "holdfast-plugin-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function offer(id, more) {
  const sender = { id: "user_1", name: "Mina" };
  return {
    type: "message.inbound",
    event_id: id,
    channel_id: "dm_1",
    agent_id: "ada",
    sender,
    body: "question",
    ...more,
  };
}

export class Rig extends EventEmitter {
  /** All that the server has read. */
  frames = [];
  welcome = {};
  offered = [];
  /** Gives an answer in place of the usual one, or null for none. */
  answer = () => undefined;
  onRequest = (_, response) => response.writeHead(404).end();
  agents = [{ id: "ada", name: "Ada" }];
  machine = undefined;
  #seen = [];
  #turns = new Map();

  static async open(t, script = {}) {
    const rig = Object.assign(new Rig(), script);
    const server = createServer((request, response) => rig.onRequest(request, response));
    new WebSocketServer({ server }).on("connection", (socket) => {
      rig.socket = socket;
      socket.on("message", (data) => rig.#read(JSON.parse(data)));
      socket.on("close", (code) => rig.#note(`close ${code}`));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(async () => {
      await rig.stop();
      server.close().closeAllConnections();
    });
    rig.folder = temporaryFolder(t);
    const address = `http://127.0.0.1:${server.address().port}`;
    rig.credential = { server: address, token: "token", connectorId: "con_1", organizationId: "org_1" };
    rig.boot();
    return rig;
  }

  static async connected(t, script) {
    const rig = await Rig.open(t, script);
    await rig.expect("announce");
    return rig;
  }

  /** Starts as a new process would, with only the store. */
  boot() {
    this.account = new Account("default", new Store(this.folder, "default"), this.credential, log);
    const stopping = new AbortController();
    const served = this.account.serve(
      {
        credential: this.credential,
        log,
        openclawVersion: "2026.9.6",
        agents: () => this.agents,
        machine: () => this.machine,
        onState: () => this.emit("state"),
        sessionKey: ({ channel_id }) => `session:${channel_id}`,
        run: async (turn, _, lifecycle) => {
          await lifecycle.onAdopted();
          return this.#hold("turn", turn);
        },
        watch: (turn) => this.#hold("resumed", turn),
      },
      stopping.signal,
    );
    this.stop = () => {
      stopping.abort();
      return served;
    };
  }

  async restart() {
    await this.stop();
    await this.expect("close 1001");
    this.boot();
  }

  send(frame) {
    this.socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  }

  async begin(id, more) {
    this.send(offer(id, more));
    await this.expect(`ack ${id}`, `turn ${id}`, `working ${id}`);
  }

  async end(id, { answer, cause } = {}) {
    if (answer)
      await this.account.send({ id: `reply:${id}`, conversation: "dm_1", eventId: id, text: answer }).catch(() => {});
    this.#turns.get(id)(cause ? { kind: "failed", cause } : { kind: answer ? "done" : "silent" });
  }

  /** Checks all that has happened since the last check, in any order. */
  async expect(...wanted) {
    const signal = AbortSignal.timeout(20_000);
    while (this.#seen.length < wanted.length && !signal.aborted) await once(this, "seen", { signal }).catch(() => {});
    if (this.socket.readyState === this.socket.OPEN) {
      // Offers are handled in order, so this one's rejection comes after all that is still on its way.
      this.send({ type: "message.inbound", event_id: "barrier" });
      await once(this, "barrier");
    }
    assert.deepEqual(this.#seen.splice(0).toSorted(), wanted.toSorted());
  }

  sent(type) {
    return this.frames.filter((frame) => frame.type === type);
  }

  #note(text) {
    this.#seen.push(text);
    this.emit("seen");
  }

  #hold(what, turn) {
    const { eventId } = turn.note;
    this.#note(`${what} ${eventId}`);
    return new Promise((resolve) => {
      this.#turns.set(eventId, resolve);
      turn.stop.signal.addEventListener("abort", () => {
        this.#note(`aborted ${eventId}`);
        resolve({ kind: "failed", cause: "unknown" });
      });
    });
  }

  #read(frame) {
    const { type, event_id: id, outbound_id, post_id } = frame;
    if (id === "barrier") return void this.emit("barrier");
    this.frames.push(frame);
    let usual;
    if (type === "protocol.negotiate") {
      const capabilities = [...REQUIRED_CAPABILITIES, "turn-silence", "holdfast-connector", ...this.offered];
      usual = {
        type: "welcome",
        compatible: true,
        protocol: PROTOCOL,
        host: HOST,
        connector_id: "con_1",
        capabilities,
      };
      Object.assign(usual, this.welcome);
    } else if (type === "agents.announce") {
      this.#note("announce");
    } else if (type === "status") {
      this.#note(`${frame.state} ${id}`);
    } else if (type === "message.outbound") {
      const words = frame.parts ? `${frame.part}/${frame.parts}` : frame.body;
      this.#note(
        frame.notice ? `notice ${id} ${frame.cause}` : `${frame.progress ? "progress" : "reply"} ${id} ${words}`,
      );
      usual = { type: "message.outbound.receipt", outbound_id, message_id: `msg:${outbound_id}` };
    } else if (type === "message.post") {
      usual = { type: "message.post.receipt", post_id, message_id: `msg:${post_id}` };
    } else if (["ack", "message.rejected", "turn.silent"].includes(type)) {
      this.#note(`${type} ${id}`);
    }
    const answer = this.answer(frame);
    if (answer !== null && (answer ?? usual)) this.send(answer ? { outbound_id, ...answer } : usual);
    this.emit(type, frame);
  }
}
