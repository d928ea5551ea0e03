import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gzip } from "pako";
import { type Plugin, transformWithOxc } from "vite";

// Its ES module is for browsers only.
const brotli: { compress(bytes: Uint8Array): Uint8Array } = createRequire(import.meta.url)("brotli-wasm");

/** Emits /sw.js, which knows the names of the files that this build starts with. */
export function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    enforce: "post",
    async generateBundle(_, bundle) {
      const page = bundle["index.html"];
      if (page?.type !== "asset") return this.error("the bundle has no index.html");
      const needed = Object.keys(bundle).filter(
        (name) => String(page.source).includes(name) || /-latin-wght/.test(name),
      );
      const files = ["/", "/icon.svg", ...needed.sort().map((name) => `/${name}`)];
      const { code } = await transformWithOxc(readFileSync("worker/sw.ts", "utf8"), "worker/sw.ts");
      const source = `const SHELL_FILES = ${JSON.stringify(files)};\n${code.replace("export {};", "")}`;
      this.emitFile({ type: "asset", fileName: "sw.js", source });
    },
  };
}

/** Replaces each text file by its gzip and its Brotli. Node's own zlib gives other bytes on other machines. */
export function precompress(): Plugin {
  return {
    name: "precompress",
    writeBundle({ dir = "" }) {
      for (const name of readdirSync(dir, { recursive: true, encoding: "utf8" })) {
        if (!/\.(html|js|css|svg|webmanifest|md)$/.test(name)) continue;
        const path = join(dir, name);
        writeFileSync(`${path}.gz`, gzip(readFileSync(path), { level: 9 }));
        writeFileSync(`${path}.br`, brotli.compress(readFileSync(path)));
        rmSync(path);
      }
    },
  };
}
