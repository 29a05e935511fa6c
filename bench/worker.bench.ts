// `clipaha/server`: the CPU that a whole login takes in examples/worker, and whether timing tells
// known users from unknown ones. It reads workerd's CPU time from /proc, so it needs Linux.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { Site } from "../lib/server/index.ts";
import { standIn } from "../lib/server/testing.ts";
import { ROOT } from "../scripts/shell.js";
import { copyExample, startExample, startWorker } from "../tests/support/examples.ts";
import { cpuTime } from "./support/cpu-time.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";
import { T_LIMIT, welch } from "./support/welch.ts";
import { failLogin } from "./worker/checks.ts";

const [ROUNDS, REQUESTS_PER_ROUND] = QUICK ? [1, 100] : [7, 1000];
const SAMPLES = QUICK ? 200 : 10_000;

/** `expected` is where the answer leads, or else its status. */
async function ask(
  port: number,
  path: string,
  expected: string | number,
  form?: string,
): Promise<void> {
  const headers = {
    "Content-Type": "application/x-www-form-urlencoded",
    Origin: `http://127.0.0.1:${port}`,
  };
  const sent = request({ host: "127.0.0.1", port, path, headers, method: form ? "POST" : "GET" });
  const [response] = (await once(sent.end(form), "response")) as [IncomingMessage];
  await once(response.resume(), "end");
  const outcome = response.headers.location ?? response.statusCode ?? 0;
  if (outcome !== expected) throw new Error(`${path} gave ${outcome}.`);
}

async function wholeLogins(): Promise<void> {
  const server = await startExample(await copyExample("worker"));
  const { port } = server;
  const site = new Site({ id: "localhost", level: "low" });
  const { fields } = await standIn(site, { username: "ann", password: "a password" });
  const form = new URLSearchParams(fields).toString();

  async function cpuPerRequest(send: () => Promise<void>): Promise<number> {
    const before = cpuTime(String(server.child.pid));
    for (let count = 0; count < REQUESTS_PER_ROUND; count++) await send();
    return (cpuTime(String(server.child.pid)) - before) / REQUESTS_PER_ROUND;
  }

  const logins: number[] = [];
  const empties: number[] = [];
  try {
    await ask(port, "/register", "/login", form);
    for (let round = 0; round < ROUNDS; round++) {
      logins.push(await cpuPerRequest(() => ask(port, "/login", "/", form)));
      empties.push(await cpuPerRequest(() => ask(port, "/nothing", 404)));
    }
  } finally {
    await server.stop();
  }
  const login = median(logins);
  printTable(
    `The worker example: CPU of all of workerd, median of ${ROUNDS} rounds`,
    ["Request", "ms (target)"],
    [
      [
        "A login: HTTP, form, database, check, session",
        `${login.toFixed(2)}, ${verdict(login < 1)} (under 1)`,
      ],
      ["A page that does not exist", median(empties).toFixed(2)],
    ],
  );
}

/** Resolves to two cells: known minus unknown in microseconds, and Welch's t. */
async function compare(attempt: typeof failLogin, leaky: boolean): Promise<string[]> {
  const times = { known: [] as number[], unknown: [] as number[] };
  // The first tenth only warms the compiler up.
  for (let count = -SAMPLES / 10; count < SAMPLES; count++) {
    const known = Math.random() < 0.5;
    const began = performance.now();
    await attempt(known, leaky);
    const microseconds = (performance.now() - began) * 1000;
    if (count >= 0) times[known ? "known" : "unknown"].push(microseconds);
  }
  const { difference, t } = welch(times.known, times.unknown);
  const asExpected = t >= T_LIMIT === leaky;
  return [difference.toFixed(1), `${t.toFixed(1)}, ${verdict(asExpected)}`];
}

async function enumeration(): Promise<void> {
  const workerd = await startWorker(join(ROOT, "bench/worker/checks.ts"));
  const places: Record<string, typeof failLogin> = {
    "Node, one check": failLogin,
    "workerd, 20 checks a request": (known, leaky) =>
      ask(workerd.port, `/${Number(known)}/${Number(leaky)}`, 200),
  };
  const rows = [];
  try {
    for (const [place, attempt] of Object.entries(places)) {
      rows.push([place, ...(await compare(attempt, false)), ...(await compare(attempt, true))]);
    }
  } finally {
    await workerd.stop();
  }
  printTable(
    `clipaha/server: known minus unknown users, ${SAMPLES} samples in random order`,
    ["Where", "Site, µs", `Welch's t (under ${T_LIMIT})`, "Leaky, µs", "Welch's t (over it)"],
    rows,
  );
}

await wholeLogins();
await enumeration();
