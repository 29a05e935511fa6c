// `clipaha/better-auth`: the logins that examples/better-auth serves with it and without, and whether
// timing tells accounts apart. It reads the servers' CPU time from /proc, so it needs Linux.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { betterAuth } from "better-auth";
import { getMigrations } from "better-auth/db/migration";
import { openDatabase } from "../examples/better-auth/database.ts";
import { clipaha } from "../lib/better-auth/index.ts";
import { type Purpose, writeCredential } from "../lib/scheme/index.ts";
import { RUNTIMES, startOn, withoutClipaha } from "../tests/support/better-auth-example.ts";
import { copyExample } from "../tests/support/examples.ts";
import { cpuTime } from "./support/cpu-time.ts";
import { printTable, QUICK, verdict } from "./support/report.ts";
import { T_LIMIT, welch } from "./support/welch.ts";

const [SLOW_LOGINS, QUICK_LOGINS, SAMPLES] = QUICK ? [2, 30, 3] : [10, 600, 40];
const SITE = { id: "localhost", level: "low", text: "standard" } as const;
const PASSWORD = "correct horse battery staple";

/** A server cannot tell how a hash was computed, so a made-up one costs it the same. */
function userOf(name: string, purpose?: Purpose, plaintext?: string) {
  const email = `${name}@example.com`;
  const hash = (plaintext ? "cd" : "ab").repeat(32);
  const parts = { ...SITE, username: email, hash, plaintext };
  return { name, email, password: purpose ? writeCredential({ ...parts, purpose }) : PASSWORD };
}

type Body = ReturnType<typeof userOf>;

/** Signs a user up, and resolves to the milliseconds of CPU that each of `count` logins takes. */
async function cpuPerLogin(runtime: string, folder: string, count: number, up: Body, login = up) {
  const server = await startOn(runtime, folder);
  const origin = `http://localhost:${server.port}`;
  async function post(path: string, body: Body): Promise<void> {
    const headers = { origin, "content-type": "application/json" };
    const init = { method: "POST", headers, body: JSON.stringify(body) };
    const answer = await fetch(`${origin}/api/auth/${path}/email`, init);
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${path} gave ${answer.status}: ${text}`);
  }
  try {
    await post("sign-up", up);
    let before = 0;
    // As many again go first, to warm the compiler up.
    for (let done = -count; done < count; done++) {
      if (done === 0) before = cpuTime(String(server.child.pid));
      await post("sign-in", login);
    }
    return (cpuTime(String(server.child.pid)) - before) / count;
  } finally {
    await server.stop();
  }
}

/** What is left then is better-auth's own work, which no hasher can save. */
function hashNothing(folder: string): void {
  const path = join(folder, "auth.ts");
  const hasher = 'password: { hash: async () => "none", verify: async () => true },';
  writeFileSync(path, readFileSync(path, "utf8").replace("emailAndPassword: {", `$& ${hasher}`));
}

async function logins(): Promise<void> {
  const rows = [];
  for (const runtime of RUNTIMES) {
    const folder = await copyExample("better-auth");
    const { restore } = withoutClipaha(folder);
    const scrypt = await cpuPerLogin(runtime, folder, SLOW_LOGINS, userOf("old"));
    hashNothing(folder);
    const floor = await cpuPerLogin(runtime, folder, QUICK_LOGINS, userOf("free"));
    restore();
    const moved = [userOf("moved", "new"), userOf("moved", "current")] as const;
    const ours = await cpuPerLogin(runtime, folder, QUICK_LOGINS, ...moved);
    const times = `${(scrypt / ours).toFixed(1)}, ${verdict(scrypt / ours >= 50)}`;
    rows.push([runtime, ...[scrypt, ours, floor].map((ms) => ms.toFixed(2)), times]);
  }
  printTable(
    "The server's CPU for a whole login, over HTTP and with SQLite, while another user has yet to move",
    [
      "Runtime",
      "scrypt, ms",
      "Clipaha, ms",
      "No hash at all, ms",
      "Times the logins (at least 50)",
    ],
    rows,
  );
}

async function failedLogins(): Promise<void> {
  const options = {
    ...{ baseURL: "http://localhost", secret: randomUUID(), database: openDatabase(":memory:") },
    logger: { disabled: true },
    emailAndPassword: { enabled: true },
    plugins: [clipaha({ ...SITE, legacy: true })],
  };
  await (await getMigrations(options)).runMigrations();
  const { api, $context } = betterAuth(options);
  await api.signUpEmail({ body: userOf("unmoved") });
  await api.signUpEmail({ body: userOf("moved", "new") });
  const { name, email } = userOf("passwordless");
  await (await $context).adapter.create({ model: "user", data: { name, email } });

  const kinds = ["unknown", "moved", "unmoved", "passwordless"];
  const times = kinds.map((): number[] => []);
  for (let round = 0; round < SAMPLES; round++) {
    for (const turn of kinds.keys()) {
      const index = (round + turn) % kinds.length;
      const body = userOf(kinds[index] ?? "", "current", "a wrong password");
      const began = performance.now();
      const { status } = await api.signInEmail({ body, asResponse: true });
      times[index]?.push(performance.now() - began);
      if (status !== 401) throw new Error(`A wrong password gave ${status}.`);
    }
  }
  const [unknown = [], ...known] = times;
  printTable(
    `Failed logins on Node, against those of an unknown user, ${SAMPLES} of each`,
    ["Account", "Difference, ms", `Welch's t (under ${T_LIMIT})`],
    known.map((own, index) => {
      const { difference, t } = welch(own, unknown);
      return [
        kinds[index + 1] ?? "",
        difference.toFixed(2),
        `${t.toFixed(1)}, ${verdict(t < T_LIMIT)}`,
      ];
    }),
  );
}

await logins();
await failedLogins();
