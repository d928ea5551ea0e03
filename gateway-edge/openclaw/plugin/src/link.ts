// One account's socket: the handshake, heartbeats, reconnecting, and requests that wait for an answer.

import { EventEmitter, once } from "node:events";
import WebSocket from "ws";
import { authorization, type Credential } from "./http.ts";
import { VERSION } from "./manifest.ts";
import {
  type Capability,
  CONNECTOR_KIND,
  type Frame,
  HOST,
  isRecord,
  isText,
  type Log,
  OPTIONAL_CAPABILITIES,
  PROTOCOL,
  REQUIRED_CAPABILITIES,
  Refusal,
} from "./protocol.ts";

const HEARTBEAT_MS = 25_000;
const SILENCE_MS = 2 * HEARTBEAT_MS;
const RECONNECT_MAX_MS = 15_000;
const CLOSE_MS = 1_000;
const READY_WAIT_MS = 30_000;
const ANSWER_WAIT_MS = 20_000;
const WRITES_MAX = 3;
const FRAME_BYTES_MAX = 4 << 20;

/** For each request, the frames that grant and refuse it. */
const ANSWERS: Record<string, [granted: string, refused?: string]> = {
  "message.outbound": ["message.outbound.receipt", "message.outbound.rejected"],
  "message.post": ["message.post.receipt", "message.post.refused"],
  "message.outbound.status": ["message.outbound.status.result"],
  "message.react": ["message.react.result", "message.react.rejected"],
  "channel_history.read": ["channel_history.result", "channel_history.rejected"],
  "log_book.read": ["log_book.result", "log_book.rejected"],
  "log_book.append": ["log_book.result", "log_book.rejected"],
  "work.request": ["work.result", "work.rejected"],
};

export type Agent = { id: string; name: string };

export type LinkOptions = {
  credential: Credential;
  openclawVersion: string;
  log: Log;
  agents(): Agent[];
  machine(): object | undefined;
  /** Told of each connection, and of why each attempt ended. */
  onState(fault?: string): void;
};

type Question = { request: Frame; settle(answer: Frame | "lost" | "late"): void };

function requestId(frame: Frame): unknown {
  return frame.outbound_id ?? frame.post_id;
}

export class Link extends EventEmitter<{ ready: []; frame: [Frame] }> {
  /** Whether the server wants agents warned of heavy load. */
  loadProtection = true;
  #capabilities: unknown[] = [];
  #socket?: WebSocket;
  readonly #questions = new Set<Question>();

  constructor() {
    super();
    this.setMaxListeners(0); // Every waiting request listens for "ready".
  }

  /** Goes by the latest welcome, so that a short outage does not change an agent's tools. */
  offers(capability: Capability): boolean {
    return this.#capabilities.includes(capability);
  }

  /** Writes a frame that needs no answer, if there is a connection. */
  tell(frame: Frame): void {
    this.#socket?.send(JSON.stringify(frame));
  }

  /** Gives the frame that grants a request, or throws. The server takes a repeated request once. */
  async ask(request: Frame): Promise<Frame> {
    for (let writes = 0; writes < WRITES_MAX; writes++) {
      await this.ready();
      const { promise, resolve } = Promise.withResolvers<Frame | "lost" | "late">();
      const question = { request, settle: resolve };
      const timer = setTimeout(() => resolve("late"), ANSWER_WAIT_MS);
      this.#questions.add(question);
      if (this.#socket) this.tell(request);
      else resolve("lost");
      const answer = await promise;
      clearTimeout(timer);
      this.#questions.delete(question);
      if (answer === "late") break;
      if (answer === "lost") continue;
      if (answer.type !== ANSWERS[request.type]?.[0]) throw new Refusal(answer);
      return answer;
    }
    throw new Error("Holdfast did not answer");
  }

  async ready(): Promise<void> {
    if (this.#socket) return;
    await once(this, "ready", { signal: AbortSignal.timeout(READY_WAIT_MS) }).catch(() => {
      throw new Error("Holdfast is not connected");
    });
  }

  /** Dials again and again until the signal fires. */
  async stayConnected(options: LinkOptions, signal: AbortSignal): Promise<void> {
    for (let attempt = 1; !signal.aborted; attempt++) {
      const { welcomed, fault, hopeless } = await this.#connect(options, signal);
      if (signal.aborted) return;
      if (welcomed) attempt = 1;
      options.onState(fault);
      const delay = Math.min(1000 * 2 ** attempt, RECONNECT_MAX_MS);
      options.log.warn(`not connected: ${fault}${hopeless ? "" : `; next try in ${delay / 1000} s`}`);
      // Returning early would only make OpenClaw start the account again.
      await once(signal, "abort", hopeless ? {} : { signal: AbortSignal.timeout(delay) }).catch(() => {});
    }
  }

  /** Serves one socket from dial to close, and says why it ended. */
  async #connect(options: LinkOptions, signal: AbortSignal) {
    const { credential, openclawVersion } = options;
    const socket = new WebSocket(`${credential.server.replace(/^http/, "ws")}/api/connector/ws`, {
      headers: authorization(credential),
      maxPayload: FRAME_BYTES_MAX,
      perMessageDeflate: false,
    });
    const write = (frame: Frame) => socket.send(JSON.stringify(frame));
    const end = { welcomed: false, fault: "", hopeless: false };
    let heartbeat: NodeJS.Timeout | undefined;
    const close = (fault: string, code?: number) => {
      end.fault ||= fault;
      if (code === undefined) return socket.terminate();
      socket.close(code);
      setTimeout(() => socket.terminate(), CLOSE_MS).unref();
    };
    const silence = setTimeout(() => close(`nothing came from the server for ${SILENCE_MS / 1000} s`), SILENCE_MS);
    const leave = () => close("stopped", 1001);
    signal.addEventListener("abort", leave);

    let announced = "";
    const announce = () => {
      const agents = options.agents();
      if (announced !== JSON.stringify(agents)) write({ type: "agents.announce", agents });
      announced = JSON.stringify(agents);
    };
    const greet = (welcome: Frame) => {
      if (!isWelcome(welcome)) return close("the server's first frame is not a compatible welcome", 1002);
      if (welcome.connector_id !== credential.connectorId) {
        end.hopeless = true;
        return close("the server knows this credential as another Gateway's; pair again with a new setup code", 1002);
      }
      end.welcomed = true;
      this.#capabilities = welcome.capabilities;
      this.loadProtection = welcome.load_protection !== false;
      this.#socket = socket;
      announce();
      const wanted = Number(welcome.heartbeat_ms);
      heartbeat = setInterval(
        () => {
          announce();
          const machine = this.offers("machine-stats") ? options.machine() : undefined;
          write({ type: "ping", openclaw_version: openclawVersion, machine });
        },
        wanted > 0 ? Math.min(wanted, HEARTBEAT_MS) : HEARTBEAT_MS,
      );
      options.onState();
      this.emit("ready");
    };

    socket.on("open", () =>
      write({
        type: "protocol.negotiate",
        protocol: PROTOCOL,
        host: HOST,
        capabilities: REQUIRED_CAPABILITIES,
        optional_capabilities: OPTIONAL_CAPABILITIES,
        plugin_version: VERSION,
        openclaw_version: openclawVersion,
        connector_kind: CONNECTOR_KIND,
      }),
    );
    socket.on("unexpected-response", (_, response) => close(upgradeFault(response.statusCode)));
    socket.on("error", (error) => close(error.message));
    socket.on("message", (data) => {
      if (end.fault) return;
      silence.refresh();
      const frame = parse(data.toString());
      if (!frame || isBrokenAnswer(frame)) close("the server broke the protocol", 1002);
      else if (frame.type === "pong") this.#onPong(frame);
      else if (end.welcomed) this.#route(frame);
      else greet(frame);
    });

    const code = await new Promise<number>((resolve) => socket.on("close", resolve));
    this.#socket = undefined;
    clearTimeout(silence);
    clearInterval(heartbeat);
    signal.removeEventListener("abort", leave);
    for (const question of this.#questions) question.settle("lost");
    end.fault ||= code === 4426 ? "the server finds this plugin incompatible; update it" : `closed with code ${code}`;
    return end;
  }

  #onPong(pong: Frame): void {
    if (typeof pong.load_protection === "boolean") this.loadProtection = pong.load_protection;
  }

  #route(frame: Frame): void {
    for (const { request, settle } of this.#questions) {
      if (requestId(request) === requestId(frame) && ANSWERS[request.type]?.includes(frame.type)) settle(frame);
    }
    this.emit("frame", frame);
  }
}

function parse(text: string): Frame | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? { ...value, type: isText(value.type) ? value.type : "" } : undefined;
  } catch {
    return undefined;
  }
}

function isWelcome(frame: Frame): frame is Frame & { capabilities: unknown[] } {
  const { capabilities } = frame;
  return (
    frame.type === "welcome" &&
    frame.compatible === true &&
    frame.protocol === PROTOCOL &&
    frame.host === HOST &&
    isText(frame.connector_id) &&
    Array.isArray(capabilities) &&
    REQUIRED_CAPABILITIES.every((capability) => capabilities.includes(capability))
  );
}

function isBrokenAnswer(frame: Frame): boolean {
  const named = isText(frame.message_id);
  if (frame.type === "message.outbound.status.result") {
    return frame.status !== "not_sent" && !(frame.status === "sent" && named);
  }
  return frame.type.endsWith(".receipt") && frame.type.startsWith("message.") && !named;
}

function upgradeFault(status?: number): string {
  if (status === 401 || status === 403) return "the server refuses this credential; pair again with a new setup code";
  return status === 409 ? "the organization is archived" : `the server did not open a socket (HTTP ${status})`;
}
