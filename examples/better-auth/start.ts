// Serves the site on Node, or with RUNTIME=workerd on workerd.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";

const SECRETS = ".data/secrets.env";

mkdirSync(".data", { recursive: true });
if (!existsSync(SECRETS)) {
  const line = `BETTER_AUTH_SECRET=${randomBytes(32).toString("base64url")}`;
  writeFileSync(SECRETS, line, { mode: 0o600 });
}

if (process.env.RUNTIME === "workerd") {
  const flags = ["--experimental", "--data-dir=.data", `--env-file=${SECRETS}`];
  const socket = `--socket-addr=http=127.0.0.1:${process.env.PORT ?? 8000}`;
  const workerd = ["node_modules/workerd/bin/workerd", "serve", ...flags, socket, "wrangler.jsonc"];
  execFileSync(process.execPath, workerd, { stdio: "inherit" });
} else {
  process.loadEnvFile(SECRETS);
  await import("./server.ts");
}
