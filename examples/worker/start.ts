// Runs the worker on workerd, with its database and its session secret under .data/.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";

const SECRETS = ".data/secrets.env";

mkdirSync(".data", { recursive: true });
if (!existsSync(SECRETS)) writeFileSync(SECRETS, `SESSION_SECRET=${randomUUID()}`, { mode: 0o600 });

const flags = ["--experimental", "--data-dir=.data", `--env-file=${SECRETS}`];
const socket = `--socket-addr=http=127.0.0.1:${process.env.PORT ?? 8000}`;
const workerd = ["node_modules/workerd/bin/workerd", "serve", ...flags, socket, "wrangler.jsonc"];
execFileSync(process.execPath, workerd, { stdio: "inherit" });
