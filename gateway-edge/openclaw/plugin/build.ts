// Packs the plugin into the file that the server embeds, or into the file named as the argument.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";
import { manifest, packageJson } from "./src/manifest.ts";

const folder = mkdtempSync(join(tmpdir(), "holdfast-openclaw-"));
try {
  // With no dependency left to fetch, the package installs offline.
  await build({
    input: ["src/index.ts", "src/setup-entry.ts"],
    platform: "node",
    external: [/^openclaw\//, "bufferutil", "utf-8-validate"],
    output: { dir: join(folder, "dist"), chunkFileNames: "[name].js" },
  });
  writeFileSync(join(folder, "package.json"), JSON.stringify(packageJson, null, 2));
  writeFileSync(join(folder, "openclaw.plugin.json"), JSON.stringify(manifest, null, 2));
  copyFileSync("node_modules/ws/LICENSE", join(folder, "dist", "ws.LICENSE"));
  // npm gives every entry a fixed order, owner and time.
  const packed = execFileSync("npm", ["pack", "--silent", "--offline"], { cwd: folder, encoding: "utf8" }).trim();
  copyFileSync(join(folder, packed), process.argv[2] ?? "../holdfast-openclaw.tgz");
} finally {
  rmSync(folder, { recursive: true });
}
