// The load on the Gateway's computer, for heartbeats and for asking agents to ease off.

import { execFile } from "node:child_process";
import { readFile, statfs } from "node:fs/promises";
import { availableParallelism, freemem, loadavg, totalmem } from "node:os";
import { promisify } from "node:util";

export type Reading = {
  cpu_percent: number;
  memory_percent: number;
  memory_total_bytes?: number;
  swap_used_percent?: number;
  disk_free_percent?: number;
  gateway_memory_bytes?: number;
  gateway_processes?: number;
};

const HEAVY_AFTER_MS = 60_000;
const READING_AGE_MAX_MS = 120_000;
const WARNING_PAUSE_MS = 15 * 60_000;
const WARNED_MAX = 50;
const PROCESSES_MAX = 256;

export class Machine {
  #latest?: { reading: Reading; at: number };
  #heavySince?: number;
  #watchers = 0;
  #timer?: NodeJS.Timeout;
  readonly #warnings = new Map<string, { at: number; critical: boolean }>();
  /** Those warned in this run of heavy load. */
  readonly #warned = new Set<string>();

  /** Takes readings until every account that asked for them has stopped. */
  watch(read: () => Promise<Reading>, signal: AbortSignal): void {
    signal.addEventListener("abort", () => this.#watchers--, { once: true });
    this.#watchers++;
    const sample = async () => {
      const reading = this.#watchers > 0 ? await read().catch(() => undefined) : undefined;
      if (reading) this.record(reading);
      const busy = reading && Math.max(reading.cpu_percent, reading.memory_percent) > 80;
      this.#timer = this.#watchers > 0 ? setTimeout(sample, busy ? 10_000 : 20_000).unref() : undefined;
    };
    this.#timer ??= setTimeout(sample).unref();
  }

  record(reading: Reading): void {
    const over = reading.memory_percent >= 85 || reading.cpu_percent >= 90;
    if (!over || !this.#current()) {
      this.#heavySince = undefined;
      this.#warned.clear();
    }
    if (over) this.#heavySince ??= Date.now();
    this.#latest = { reading, at: Date.now() };
  }

  /** Gives the heartbeat's figures, which name only the given agents. */
  report(agentIds: string[]): (Reading & { heavy: boolean; warned_agents?: string[] }) | undefined {
    const reading = this.#current();
    const warned = agentIds.filter((id) => this.#warned.has(id)).slice(0, WARNED_MAX);
    return reading && { ...reading, heavy: this.#isHeavy(), ...(warned.length > 0 && { warned_agents: warned }) };
  }

  /** Gives a warning if one is due to the agent. Memory that runs out cuts the pause short, once. */
  warning(agentId: string): string | undefined {
    const reading = this.#current();
    if (!reading || !this.#isHeavy()) return undefined;
    const critical = reading.memory_percent >= 95;
    const last = this.#warnings.get(agentId);
    if (last && Date.now() - last.at < WARNING_PAUSE_MS && (!critical || last.critical)) return undefined;
    this.#warnings.set(agentId, { at: Date.now(), critical });
    this.#warned.add(agentId);
    return (
      `The computer that you run on is under heavy load (memory ${reading.memory_percent}%, CPU ` +
      `${reading.cpu_percent}%). Do one thing at a time, put off large jobs, and end processes of yours that are done.`
    );
  }

  #current(): Reading | undefined {
    return this.#latest && Date.now() - this.#latest.at < READING_AGE_MAX_MS ? this.#latest.reading : undefined;
  }

  #isHeavy(): boolean {
    return this.#heavySince !== undefined && (this.#latest?.at ?? 0) - this.#heavySince >= HEAVY_AFTER_MS;
  }
}

function percent(part: number, whole: number): number {
  return Math.min(100, Math.max(0, Math.round((100 * part) / whole)));
}

async function output(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { timeout: 5_000 })).stdout;
}

/** A figure that cannot be read is left out. */
export async function readMachine(stateFolder: string): Promise<Reading> {
  const optional = await Promise.allSettled([readSwap(), readDisk(stateFolder), readProcesses()]);
  // macOS counts its file cache as used, so the kernel is asked how much it could free.
  const free =
    process.platform === "darwin"
      ? Number(await output("/usr/sbin/sysctl", "-n", "kern.memorystatus_level"))
      : percent(freemem(), totalmem());
  return Object.assign(
    {
      cpu_percent: percent(loadavg()[0] ?? 0, availableParallelism()),
      memory_percent: 100 - free,
      memory_total_bytes: totalmem(),
      gateway_memory_bytes: process.memoryUsage.rss(),
    },
    ...optional.map((result) => (result.status === "fulfilled" ? result.value : {})),
  );
}

async function readSwap(): Promise<Partial<Reading>> {
  const table = await readFile("/proc/meminfo", "utf8");
  const [total = 0, free = 0] = [/^SwapTotal: *(\d+)/m, /^SwapFree: *(\d+)/m].map((row) =>
    Number(row.exec(table)?.[1]),
  );
  return total > 0 ? { swap_used_percent: percent(total - free, total) } : {};
}

async function readDisk(folder: string): Promise<Partial<Reading>> {
  const { bavail, blocks } = await statfs(folder);
  return blocks > 0 ? { disk_free_percent: percent(bavail, blocks) } : {};
}

async function readProcesses(): Promise<Partial<Reading>> {
  const rows = (await output("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="))
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  const children = Map.groupBy(rows, ([, parent]) => parent);
  const family = rows.filter(([id]) => id === process.pid);
  for (const [id] of family) family.push(...(children.get(id) ?? []));
  const kilobytes = family.reduce((sum, [, , resident = 0]) => sum + resident, 0);
  return { gateway_memory_bytes: kilobytes * 1024, gateway_processes: Math.min(family.length, PROCESSES_MAX) };
}
