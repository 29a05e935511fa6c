import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { hexToBytes } from "@noble/hashes/utils.js";
import type { Page } from "puppeteer-core";
import { record } from "../../lib/proof/spake2plus-prover.ts";
import type { Level } from "../../lib/scheme/index.ts";
import { PYTHON } from "../../scripts/shell.js";
import { scratch, start } from "./processes.ts";

export interface DemoOptions {
  /** `low` unless given. A level above that of `data` raises it. */
  level?: Level;
  /** `localhost` unless given. */
  id?: string;
  proof?: "spake2plus";
  /** An earlier demo's `data` and `port`, to restart it. */
  data?: string;
  port?: number;
  /** Off unless asked for. */
  throttle?: boolean;
  /** More flags, such as `--no-isolate`. */
  args?: string[];
}

export interface Demo {
  id: string;
  level: Level;
  data: string;
  port: number;
  url(path?: string, host?: string): string;
  /** The hash as Python computes it, at the demo's level unless told otherwise. */
  hash(username: string, password: string, level?: Level): Promise<string>;
  /** Makes a confirmed account with no browser, and returns its hash. */
  register(username: string, password: string): Promise<string>;
  /** The link in the newest message to an address. */
  mailedLink(address: string): Promise<string>;
  output(): string;
  stop(): Promise<void>;
}

/** Passes the demo's password policy. */
export const PASSWORD = "correct horse battery staple";

/** The inputs and the button of the demo's forms. */
export const FIELDS = {
  username: "input[name=username]",
  password: "input[autocomplete=current-password]",
  newPassword: "input[autocomplete=new-password]",
  code: "input[name=code]",
  submit: "form[data-clipaha] [type=submit]",
};

const hashes = new Map<string, Promise<string>>();

function pythonHash(id: string, level: Level, username: string, password: string): Promise<string> {
  const key = JSON.stringify([id, level, username, password]);
  let hash = hashes.get(key);
  if (!hash) {
    const flags = [`--id=${id}`, `--level=${level}`, `--username=${username}`];
    const running = promisify(execFile)(PYTHON, ["-m", "clipaha", "hash", ...flags]);
    running.child.stdin?.end(password);
    hash = running.then(({ stdout }) => stdout.trim());
    hashes.set(key, hash);
  }
  return hash;
}

function cookieOf(response: Response): string {
  return response.headers.getSetCookie()[0]?.split(";")[0] ?? "";
}

function expectRedirect(response: Response): Response {
  if (response.status !== 303) throw new Error(`${response.url} answered ${response.status}.`);
  return response;
}

/** Starts the demo site on a free port, with new data unless given some. */
export async function startDemo(options: DemoOptions = {}): Promise<Demo> {
  const { id = "localhost", level = "low", data = scratch(), proof } = options;
  const args = [
    ...["-m", "clipaha_demo", `--port=${options.port ?? 0}`, `--data=${data}`, `--id=${id}`],
    ...[`--level=${level}`, "--raise-level", `--proof=${proof ?? "none"}`],
    options.throttle ? "--throttle" : "--no-throttle",
    ...(options.args ?? []),
  ];
  const server = await start(PYTHON, args, { ready: /http:\/\/localhost:(\d+)\// });
  const port = Number(server.match[1]);
  const url = (path = "/", host = "localhost") => `http://${host}:${port}${path}`;
  const local = (path: string) => url(path, "127.0.0.1");
  const hash = (username: string, password: string, at = level) =>
    pythonHash(id, at, username, password);

  async function mailedLink(address: string): Promise<string> {
    const response = await fetch(local(`/mailbox?to=${encodeURIComponent(address)}`));
    const link = /<a href="(http[^"]+)"/.exec(await response.text())?.[1];
    if (!link) throw new Error(`There is no mail for ${address}.`);
    return link;
  }

  async function register(username: string, password: string): Promise<string> {
    const hashed = await hash(username, password);
    const form = await fetch(local("/register"));
    const csrf_token = /name="csrf_token"[^>]* value="([^"]+)"/.exec(await form.text())?.[1] ?? "";
    const body = new URLSearchParams({ csrf_token, username });
    if (proof) body.set("hash_record", Buffer.from(record(hexToBytes(hashed))).toString("hex"));
    else body.set("hash", hashed);
    const headers = { cookie: cookieOf(form) };
    const posted = await fetch(form.url, { method: "POST", body, headers, redirect: "manual" });
    headers.cookie = cookieOf(expectRedirect(posted));
    expectRedirect(await fetch(await mailedLink(username), { headers, redirect: "manual" }));
    return hashed;
  }

  const [output, stop] = [() => server.output(), () => server.stop()];
  return { id, level, data, port, url, hash, register, mailedLink, output, stop };
}

export interface Recorder {
  /** The form of every POST so far. */
  all: URLSearchParams[];
  /** The same as they were sent. */
  bodies: string[];
  /** Every request whole, with its address and headers, for `leaks` to search. */
  requests: string[];
  /** The next POST reaches the server twice, and the page sees only the second answer. */
  pressTwice(): void;
  url(path?: string, host?: string): string;
  close(): Promise<void>;
}

/** Relays to a server from another port, to see what a browser really sends. */
export async function recordPosts(server: { port: number }): Promise<Recorder> {
  const all: URLSearchParams[] = [];
  const bodies: string[] = [];
  const requests: string[] = [];
  let twice = false;

  async function forward(incoming: IncomingMessage): Promise<IncomingMessage> {
    const { method = "", url: path = "", headers, rawHeaders } = incoming;
    const body = await text(incoming);
    requests.push([`${method} ${path}`, ...rawHeaders, "", body].join("\n"));
    function send(): Promise<IncomingMessage> {
      const options = { host: "127.0.0.1", port: server.port, method, path, headers };
      return new Promise((resolve, reject) => {
        request(options, resolve).on("error", reject).end(body);
      });
    }
    if (method !== "POST") return send();
    all.push(new URLSearchParams(body));
    bodies.push(body);
    if (twice) await text(await send());
    twice = false;
    return send();
  }

  const relay = createServer((incoming, outgoing) => {
    forward(incoming).then(
      (answer) => answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
      () => outgoing.destroy(),
    );
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  return {
    all,
    bodies,
    requests,
    pressTwice: () => void (twice = true),
    url: (path = "/", host = "localhost") => `http://${host}:${port}${path}`,
    async close() {
      relay.close().closeAllConnections();
      await once(relay, "close");
    },
  };
}

export type Typed = Partial<Record<Exclude<keyof typeof FIELDS, "submit">, string>>;

/** Types into the demo form that `page` shows; a new password goes into both of its inputs. */
export async function fillForm(page: Page, values: Typed): Promise<void> {
  for (const [field, typed] of Object.entries(values)) {
    for (const input of await page.$$(FIELDS[field as keyof Typed])) {
      await input.evaluate((element) => ((element as HTMLInputElement).value = ""));
      await input.type(typed);
    }
  }
}

/** Fills the form, sends it, and waits for the page that answers. */
export async function submitForm(page: Page, values: Typed = {}): Promise<void> {
  await fillForm(page, values);
  await Promise.all([page.waitForNavigation({ timeout: 100_000 }), page.click(FIELDS.submit)]);
}

/** The address that the page says is signed in, or null on any page but the account's. */
export function signedInAs(page: Page): Promise<string | null> {
  return page.evaluate(() => document.getElementById("signed-in")?.textContent ?? null);
}
