import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import { defineConfig } from "vite";
import { precompress, serviceWorker } from "./build/bundle.ts";

const server = { target: process.env.HOLDFAST_SERVER ?? "http://127.0.0.1:7420", changeOrigin: false, ws: true };

export default defineConfig({
  plugins: [tailwindcss(), serviceWorker(), precompress()],
  resolve: {
    tsconfigPaths: true,
    alias: { "@nats-io/nkeys": fileURLToPath(new URL("build/no-nkeys.ts", import.meta.url)) },
  },
  server: { proxy: { "^/(holdfast\\.v1\\.|nats|files/|session|sso/)": server } },
  build: {
    outDir: "../bundle",
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      onLog: (level, log, print) => log.code === "MODULE_LEVEL_DIRECTIVE" || print(level, log),
      // Libraries change less often than the app, so they stay cached across more upgrades.
      output: {
        codeSplitting: {
          groups: [
            { name: "libraries", test: /node_modules/, tags: ["$initial"] },
            { name: "app", tags: ["$initial"] },
          ],
        },
      },
    },
  },
});
