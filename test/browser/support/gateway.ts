import { once } from "node:events";
import { expect } from "@playwright/test";
import WebSocket from "ws";
import type { Person } from "./team";

interface Inbound {
  event_id: string;
  channel_id: string;
  body: string;
}

/** A Gateway with one agent, which does nothing until the test tells it to. */
export class Gateway {
  agentId = "";
  conversationId = "";
  private token = "";
  private socket!: WebSocket;
  private inbound: Inbound[] = [];

  constructor(
    private readonly owner: Person,
    private readonly agentName = "Ada",
  ) {}

  async pair() {
    const { code, connectorId } = await this.owner.call("ConnectorService/CreateSetupCode", {
      name: `${this.agentName} box`,
    });
    const body = JSON.stringify({ code, plugin_version: "1.40.0", host_api_version: "2026.9.7" });
    const paired = await fetch(`${this.owner.url}/api/connector/bootstrap`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
    });
    this.token = (await paired.json()).connector_token;
    await this.connect();
    await expect(async () => {
      const { agents = [] } = await this.owner.call("ConnectorService/ListAgents");
      this.agentId = agents.find((agent) => agent.connectorId === connectorId).id;
    }).toPass({ intervals: [20] });
    this.conversationId = (await this.owner.call("ChatService/OpenDirect", { agentId: this.agentId })).conversation.id;
    return this;
  }

  async connect() {
    this.socket = new WebSocket(`${this.owner.url.replace("http", "ws")}/api/connector/ws`, {
      headers: { Authorization: `Bearer ${this.token}` },
    });
    this.socket.on("error", () => {}); // The server is killed at the end of each test.
    this.socket.on("message", (data) => {
      const frame = JSON.parse(String(data));
      if (frame.type === "message.inbound") this.inbound.push(frame);
    });
    await once(this.socket, "open");
    this.send("protocol.negotiate", {
      protocol: "octopus-immutable-intents-v1",
      host: "2026.9.7",
      capabilities: ["outbound-receipt", "durable-ingress"],
    });
    await once(this.socket, "message");
    this.send("agents.announce", { agents: [{ id: "agent", name: this.agentName }] });
    // Without frames the server closes the socket, which a test that waits for the clock would see.
    const beating = setInterval(() => this.send("ping", {}), 25_000).unref();
    this.socket.on("close", () => clearInterval(beating));
  }

  disconnect() {
    this.socket.terminate();
  }

  /** Waits until a message that starts with this text is offered under an id that has not been taken yet. */
  async turn(text: string) {
    const offered = () => this.inbound.find(({ body }) => body.startsWith(text));
    await expect.poll(offered, { intervals: [20] }).toBeDefined();
    const { event_id, channel_id } = offered() as Inbound;
    this.inbound = this.inbound.filter((frame) => frame.event_id !== event_id);
    const reply = (body: string, more: object = {}) =>
      this.send("message.outbound", { event_id, channel_id, body, outbound_id: crypto.randomUUID(), ...more });
    return {
      reply,
      ack: () => this.send("ack", { event_id }),
      work: () => this.send("status", { event_id, state: "working" }),
      fail: (cause: string) => reply("failed", { notice: "turn_failed", cause }),
    };
  }

  protected send(type: string, fields: object) {
    this.socket.send(JSON.stringify({ type, ...fields }));
  }
}
