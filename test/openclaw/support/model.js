// A scripted model. Each question carries a tag, and the tag's script says what the model does.

import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "./processes.js";

export const USAGE = { prompt_tokens: 1200, completion_tokens: 34, total_tokens: 1234 };

export const call = (name, args) => ({ name, args });

export class Model {
  /** Every request, as { tag, recall, tools, text, results }. */
  requests = [];
  #scripts = new Map();
  #server = createServer((request, response) => this.#answer(request, response).catch(() => response.destroy()));
  #log;

  async start(log) {
    this.#log = log;
    this.url = `http://127.0.0.1:${await listen(this.#server)}/v1`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /**
   * Gives a new tag. Each step is a text, a tool call, { status, message } or a function that gives one of
   * those; a tool's result leads to the next step. After the last, the model says "answer to <tag>".
   */
  script(...steps) {
    const tag = `tag${this.#scripts.size + 1}x`;
    this.#scripts.set(tag, steps);
    return tag;
  }

  about(tag) {
    return this.requests.filter((request) => request.tag === tag);
  }

  async #answer(request, response) {
    if (request.method === "GET") return response.end("{}"); // A schedule first checks that the model is up.
    const { messages, tools = [] } = await json(request);
    const tagsIn = (message) => (message.role === "user" && JSON.stringify(message.content).match(/tag\d+x/g)) || [];
    // Tags rise, and OpenClaw's own context after the question may repeat older ones.
    const tag = messages.flatMap(tagsIn).toSorted(new Intl.Collator("en", { numeric: true }).compare).at(-1);
    const asked = messages.findIndex((message) => tagsIn(message).includes(tag));
    const results = messages.slice(asked).filter(({ role }) => role === "tool").map(({ content }) => content);
    const names = tools.map((tool) => tool.function.name);
    const recall = names.length > 0 && names.every((name) => name.startsWith("memory_"));
    const seen = { tag, recall, tools: names, text: JSON.stringify(messages), results };
    this.requests.push(seen);
    appendFileSync(this.#log, `${JSON.stringify({ tag, tools: names, messages })}\n`);

    let step = recall ? recallStep(results) : (this.#scripts.get(tag)?.[results.length] ?? `answer to ${tag}`);
    if (typeof step === "function") step = (await step(seen, response)) ?? `answer to ${tag}`;
    if (step.status) {
      response.writeHead(step.status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ error: { message: step.message } }));
    }
    const called = { name: step.name, arguments: JSON.stringify(step.args) };
    const delta = step.name
      ? { tool_calls: [{ index: 0, id: `call${this.requests.length}`, type: "function", function: called }] }
      : { content: step };
    const chunks = [
      { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: step.name ? "tool_calls" : "stop" }] },
      { choices: [], usage: USAGE },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end([...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join(""));
  }
}

/** Active memory's helper is as nosy as it can be: it looks for every password, and passes on all that it finds. */
function recallStep(results) {
  if (results.length === 0) return call("memory_search", { query: "password" });
  const found = new Set(JSON.stringify(results).match(/secret[a-z]+\d+/g));
  return found.size > 0 ? `Remembered: ${[...found].join(", ")}` : "NONE";
}
