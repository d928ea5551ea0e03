import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const running = new Set();
process.on("exit", () => running.forEach((signal) => void signal("SIGKILL")));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Starts a process in a group of its own, since OpenClaw's launcher runs the Gateway as a child. */
export function start(program, args, { env, log }) {
  const output = openSync(log, "a");
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", output, output] });
  closeSync(output);
  const exited = once(child, "exit");
  const signalGroup = (signal) => {
    try {
      process.kill(-child.pid, signal);
    } catch {} // The group has ended.
  };
  running.add(signalGroup);
  return {
    async end(signal) {
      if (signal === "SIGKILL") signalGroup(signal);
      else child.kill(signal);
      await exited;
      signalGroup("SIGKILL");
      running.delete(signalGroup);
    },
  };
}

/** Tries until the check gives something, and gives that. */
export async function until(what, check, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let fault; ; await sleep(100)) {
    const result = await Promise.try(check).catch((error) => void (fault = error));
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause: fault });
  }
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}
