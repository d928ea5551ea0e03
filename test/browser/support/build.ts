import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const binary = fileURLToPath(new URL("../results/holdfast", import.meta.url));

export default function build() {
  execFileSync("go", ["build", "-o", binary, "../../cmd/holdfast"], { stdio: "inherit" });
}
