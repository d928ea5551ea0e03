import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { binary } from "./build";

/** Runs the real binary in a temporary folder, and ends what it has started. */
export class Processes {
  readonly folder = mkdtempSync(join(tmpdir(), "holdfast-browser-"));
  private readonly started: ChildProcess[] = [];

  /** Runs a shell command, in which `holdfast` is the binary under test. */
  run(command: string) {
    const env = { HOME: this.folder, PATH: `${dirname(binary)}:${process.env.PATH}` };
    const child = spawn("sh", ["-c", `exec ${command}`], { cwd: this.folder, env });
    this.started.push(child);
    let output = "";
    const listeners = new Set<() => void>();
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        for (const listener of listeners) listener();
      });
    }
    const printed = (pattern: RegExp) =>
      new Promise<string>((resolve, reject) => {
        const look = () => {
          const found = pattern.exec(output);
          if (found) resolve(found[1] ?? found[0]);
        };
        listeners.add(look);
        child.once("close", () => reject(new Error(`${command} ended without printing ${pattern}:\n${output}`)));
        look();
      });
    return { printed, kill: () => kill(child) };
  }

  async end() {
    await Promise.all(this.started.map(kill));
    rmSync(this.folder, { recursive: true });
  }
}

async function kill(child: ChildProcess) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

export class Server {
  url = "";
  process!: ReturnType<Processes["run"]>;

  constructor(
    private readonly processes: Processes,
    private readonly flags: string,
  ) {}

  /** A later start keeps the address and the data. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.process = this.processes.run(`holdfast serve --listen ${listen} --setup-token first ${this.flags}`);
    this.url = await this.process.printed(/(http:\/\/127\.0\.0\.1:\d+)\D/);
    return this;
  }
}
