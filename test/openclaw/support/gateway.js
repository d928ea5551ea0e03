// A real OpenClaw Gateway with two agents. Its settings for sessions, their tools and recall are the defaults.

import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { freePort, start, until } from "./processes.js";

const CACHE = join(import.meta.dirname, "../.cache");
const OPENCLAW = join(CACHE, "openclaw/node_modules/openclaw/openclaw.mjs");

export class Gateway {
  #folder;
  #env;
  #port;
  #process;

  constructor(folder) {
    this.#folder = folder;
    const [home, state, temporary] = ["home", "state", "tmp"].map((name) => join(folder, name));
    this.workspace = join(folder, "workspace");
    for (const path of [home, state, temporary, this.workspace]) mkdirSync(path);
    this.#env = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: temporary,
      NO_COLOR: "1",
      DO_NOT_TRACK: "1",
      OPENCLAW_STATE_DIR: state,
      OPENCLAW_CONFIG_PATH: join(state, "openclaw.json"),
      OPENCLAW_OFFLINE: "1",
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_NO_RESPAWN: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
      OPENCLAW_SKIP_GMAIL_WATCHER: "1",
      OPENCLAW_SKIP_CANVAS_HOST: "1",
      AWS_EC2_METADATA_DISABLED: "true",
      npm_config_offline: "true",
      NODE_COMPILE_CACHE: join(CACHE, "compiled"),
      NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "offline.cjs"))}`,
    };
  }

  async configure(modelUrl) {
    this.#port = await freePort();
    const model = {
      id: "scripted",
      name: "scripted",
      input: ["text", "image"],
      contextWindow: 400_000,
      maxTokens: 4096,
      compat: { supportsUsageInStreaming: true },
    };
    const config = {
      gateway: {
        mode: "local",
        bind: "loopback",
        port: this.#port,
        auth: { mode: "token", token: "gateway-token-for-tests-only" },
        controlUi: { enabled: false },
        tailscale: { mode: "off" },
      },
      update: { checkOnStart: false, auto: { enabled: false } },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: "off" } },
      browser: { enabled: false },
      logging: { file: join(this.#folder, "gateway.jsonl") },
      memory: { search: { provider: "none" } },
      tools: { deny: ["group:web", "group:runtime"], toolSearch: false },
      models: {
        mode: "replace",
        catalogRefresh: { enabled: false },
        providers: { test: { baseUrl: modelUrl, apiKey: "none", api: "openai-completions", models: [model] } },
      },
      agents: {
        ownership: "explicit",
        entries: { main: { name: "Ada", workspace: this.workspace }, ops: { name: "Otto" } },
        defaults: { model: { primary: "test/scripted" }, skipBootstrap: true, heartbeat: { every: "0m" } },
      },
      plugins: {
        allow: ["memory-core", "active-memory"],
        entries: { "memory-core": { config: { dreaming: { enabled: false } } }, "active-memory": { enabled: true } },
      },
    };
    writeFileSync(this.#env.OPENCLAW_CONFIG_PATH, JSON.stringify(config, null, 2));
  }

  config() {
    return JSON.parse(readFileSync(this.#env.OPENCLAW_CONFIG_PATH, "utf8"));
  }

  /** A running Gateway picks the change up by itself. */
  changeConfig(sections) {
    writeFileSync(this.#env.OPENCLAW_CONFIG_PATH, JSON.stringify({ ...this.config(), ...sections }, null, 2));
  }

  /** Runs the `openclaw` command, and gives its standard output. */
  async command(...args) {
    const options = { env: this.#env, timeout: 180_000 };
    return (await promisify(execFile)(process.execPath, [OPENCLAW, ...args], options)).stdout;
  }

  async start() {
    const log = join(this.#folder, "gateway.log");
    this.#process = start(process.execPath, [OPENCLAW, "gateway", "run"], { env: this.#env, log });
    await until("the Gateway", async () => (await fetch(`http://127.0.0.1:${this.#port}/readyz`)).ok, 180_000);
  }

  async stop() {
    await this.#process.end("SIGTERM");
  }

  async kill() {
    await this.#process?.end("SIGKILL");
  }
}
