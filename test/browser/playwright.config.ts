import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath;
if (!executablePath) throw new Error("The browser tests need Chromium: put it on the PATH, or name it in CHROMIUM.");

export default defineConfig({
  globalSetup: "./support/build.ts",
  outputDir: "results/failures",
  reporter: "list",
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: { executablePath, args: ["--disable-quic"] },
    locale: "en-US",
    viewport: { width: 1280, height: 800 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "bench", testMatch: "history.bench.ts", timeout: 900_000 },
    { name: "screenshots", testMatch: "screenshots.ts", timeout: 300_000, use: { deviceScaleFactor: 2 } },
  ],
});
