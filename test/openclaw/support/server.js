// The real server, and the people who use it.

import { randomUUID } from "node:crypto";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { freePort, listen, start, until } from "./processes.js";

const BINARY = join(import.meta.dirname, "../.cache/holdfast");
const SETUP_TOKEN = "setup-token-for-tests";
const PASSWORD = "correct horse battery staple";

export class Server {
  /** While this is set, nothing that the server writes reaches the Gateway. */
  muted = false;
  #folder;
  #process;
  #relay;

  constructor(folder) {
    this.#folder = folder;
  }

  async start() {
    this.port ??= await freePort();
    this.url = `http://127.0.0.1:${this.port}`;
    const flags = ["--data", join(this.#folder, "data"), "--listen", `127.0.0.1:${this.port}`];
    const log = join(this.#folder, "server.log");
    this.#process = start(BINARY, ["serve", ...flags, "--setup-token", SETUP_TOKEN], { log });
    await until("the server", async () => (await fetch(`${this.url}/readyz`)).ok);
    this.#relay ??= createServer((gateway) => {
      const server = connect(this.port, "127.0.0.1");
      gateway.pipe(server);
      server.on("data", (data) => this.muted || gateway.write(data));
      server.on("error", () => {}).on("close", () => gateway.end());
      gateway.on("error", () => {}).on("close", () => server.destroy());
    }).unref();
    this.gatewayUrl ??= `http://127.0.0.1:${await listen(this.#relay)}`;
  }

  async kill() {
    await this.#process?.end("SIGKILL");
  }

  async firstOwner(name) {
    const request = { setupToken: SETUP_TOKEN, organizationName: "Example", ...account(name) };
    return new Person(this, await new Person(this, {}).call("AccountService/Setup", request));
  }
}

function account(name) {
  return { name, email: `${name.toLowerCase()}@example.org`, password: PASSWORD };
}

export class Person {
  constructor(server, { token, userId, organizationId }) {
    Object.assign(this, { server, token, userId, organizationId });
  }

  async fetch(path, options = {}) {
    const headers = { ...(this.token && { authorization: `Bearer ${this.token}` }), ...options.headers };
    const response = await fetch(this.server.url + path, { ...options, headers });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response;
  }

  async call(method, request = {}) {
    const inOrganization = !/^AccountService|CreateOrganization/.test(method);
    const body = JSON.stringify({ ...(inOrganization && { organizationId: this.organizationId }), ...request });
    const headers = { "content-type": "application/json" };
    return (await this.fetch(`/holdfast.v1.${method}`, { method: "POST", headers, body })).json();
  }

  async invite(name) {
    const { code } = await this.call("OrganizationService/CreateInvite", { role: "ROLE_MEMBER" });
    const joined = await new Person(this.server, {}).call("AccountService/AcceptInvite", { code, ...account(name) });
    return new Person(this.server, joined);
  }

  /** Gives the agents by name, once there are that many. */
  agents(count) {
    return until("the list of agents", async () => {
      const { agents } = await this.call("ConnectorService/ListAgents");
      return agents.length === count && Object.fromEntries(agents.map((agent) => [agent.name, agent.id]));
    });
  }

  async session(agentId, projectId) {
    const { conversation } = await this.call("ChatService/CreateSession", { agentId, projectId, title: randomUUID() });
    return new Conversation(this, conversation.id);
  }

  async channel(name) {
    return new Conversation(this, (await this.call("ChatService/CreateChannel", { name })).conversation.id);
  }
}

export class Conversation {
  constructor(person, id) {
    Object.assign(this, { person, id });
  }

  call(method, request) {
    return this.person.call(`ChatService/${method}`, { conversationId: this.id, ...request });
  }

  async send(text, more) {
    return (await this.call("SendMessage", { clientMessageId: randomUUID(), text, ...more })).message;
  }

  async messages() {
    return (await this.call("ListMessages")).messages ?? [];
  }

  async reread({ id }) {
    return (await this.messages()).find((message) => message.id === id);
  }

  /** Gives the message once every delivery of it has ended. */
  settled(message, timeoutMs) {
    const ended = ({ state }) => /RESPONDED|FAILED|CANCELLED/.test(state);
    const check = async () => {
      const now = await this.reread(message);
      if (!now.deliveries.every(ended)) throw new Error(JSON.stringify(now.deliveries));
      return now;
    };
    return until(`the end of the turn for "${message.text}"`, check, timeoutMs);
  }

  /** Sends a message, waits for its turn to end, and gives it with all that came after it. */
  async ask(text, more) {
    const question = await this.settled(await this.send(text, more));
    const all = await this.messages();
    const replies = all.slice(all.findIndex(({ id }) => id === question.id) + 1);
    return { question, replies, texts: replies.map((reply) => reply.text), state: question.deliveries[0].state };
  }

  find(text) {
    return until(`"${text}"`, async () => (await this.messages()).find((message) => message.text?.includes(text)));
  }
}
