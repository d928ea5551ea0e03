import { Gateway } from "./gateway";

const beatMs = 200;
const machine = {
  cpu_percent: 34,
  memory_percent: 91,
  memory_total_bytes: 2 ** 34,
  disk_free_percent: 58,
  heavy: true,
};

/** A scripted Gateway that also reports its versions, its heartbeat and its usage. */
export class WatchedGateway extends Gateway {
  openclaw = "2026.9.8";
  private beating?: NodeJS.Timeout;
  private acked = "";

  async connect() {
    await super.connect();
    this.send("ping", { machine });
    this.beating = setInterval(() => this.send("ping", { machine }), beatMs).unref();
  }

  disconnect() {
    clearInterval(this.beating);
    super.disconnect();
  }

  /** For the turn that was acknowledged last. */
  reportUsage(usage: object) {
    this.send("agent.usage", { event_id: this.acked, agent_id: "agent", provider: "acme", model: "m-large", ...usage });
  }

  send(type: string, fields: { event_id?: string; [name: string]: unknown }) {
    if (type === "ack") this.acked = fields.event_id ?? "";
    const versions = { plugin_version: "1.40.0", openclaw_version: this.openclaw };
    super.send(type, type === "protocol.negotiate" ? { ...fields, ...versions } : fields);
  }
}
