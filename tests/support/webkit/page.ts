// The part of Puppeteer's `Page` that the page script's tests use, over WebDriver.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { Script } from "node:vm";
import { until } from "../processes.ts";
import type { Session } from "./session.ts";

type Code = string | ((...args: never[]) => unknown);

/** The protocol's name for the id of an element. */
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

const KEYS: Record<string, string> = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  "\n": "\uE006",
  Escape: "\uE00C",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
};

/** The source of a function that runs `code`. Only a lone expression in a string has a value. */
function functionOf(code: Code): string {
  if (typeof code === "function") return code.toString();
  try {
    new Script(`(${code}\n)`);
    return `() => (${code}\n)`;
  } catch {
    return `() => {${code}\n}`;
  }
}

/**
 * Scripts that start a function, and answer with its outcome or, after a while, with null. The
 * driver takes one command at a time, so a long wait in the page would hold up every other.
 * Outcomes are JSON, as the driver turns `undefined` into null.
 */
const RUNNING = `(self[Symbol.for("running")] ??= {})[id]`;
/** The page's own timer, from before any test has replaced it with a fake. */
const TIMER = `(self[Symbol.for("timer")] ??= setTimeout)`;
const AWAIT = `const [id] = arguments, done = arguments[arguments.length - 1];
  if (!${RUNNING}) return done('{"error": "The page has been left."}');
  ${RUNNING}.then(done);
  ${TIMER}(done, 500, null);`;
const startAndAwait = (source: string) => `{
  const [id, ...args] = [...arguments].slice(0, -1);
  ${TIMER};
  ${RUNNING} = (async () => JSON.stringify({ value: await (${source})(...args) }))()
    .catch((error) => JSON.stringify({ error: String(error) }));
  } ${AWAIT}`;

const POLL_PATIENCE = 5000;
const CUT_OFF = /javascript error|no such frame|Could not parse script result|TimeoutError/;

export function pageOf(session: Session, tab: string) {
  let timeout = 30_000;
  const post = <T>(path: string, body = {}) => session.send<T>(`POST ${path}`, body, tab);

  async function evaluate<T>(code: Code, ...args: unknown[]): Promise<T> {
    const id = randomUUID();
    const run = (script: string, ...rest: unknown[]) =>
      post<string | null>("/execute/async", { script, args: [id, ...rest] });
    let outcome = await run(startAndAwait(functionOf(code)), ...args);
    while (outcome === null) outcome = await run(AWAIT);
    const { value, error } = JSON.parse(outcome) as { value: T; error?: string };
    if (error) throw new Error(error);
    return value;
  }

  /** Polls a script. The driver refuses one that a navigation cuts off, or never answers it. */
  const untilTrue = (script: string, limit = timeout) =>
    until(
      () =>
        session
          .send<boolean>("POST /execute/sync", { script, args: [] }, tab, POLL_PATIENCE)
          .catch((error: unknown) => {
            if (CUT_OFF.test(String(error))) return false;
            throw error;
          }),
      limit,
    );

  async function waitForNavigation(options: { timeout?: number } = {}): Promise<void> {
    const [mark, id] = [`document[Symbol.for("leaving")]`, JSON.stringify(randomUUID())];
    await post("/execute/sync", { script: `${mark} = ${id}`, args: [] });
    const arrived = `return ${mark} !== ${id} && document.readyState === "complete"`;
    await untilTrue(arrived, options.timeout);
  }

  async function navigate(path: string, body?: object): Promise<void> {
    await Promise.all([waitForNavigation(), post(path, body)]);
  }

  async function press(keys: string[], delay = 0): Promise<void> {
    const actions = keys.flatMap((key) => [
      { type: "keyDown", value: KEYS[key] ?? key },
      { type: "keyUp", value: KEYS[key] ?? key },
      ...(delay ? [{ type: "pause", duration: delay }] : []),
    ]);
    await post("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  const keyboard = {
    press: (key: string) => press([key]),
    type: (text: string, { delay = 0 } = {}) => press(Array.from(text), delay),
  };

  function handleOf(element: Record<typeof ELEMENT, string>) {
    const focus = () => evaluate((target: HTMLElement) => target.focus(), element);
    return {
      focus,
      evaluate: (code: Code, ...args: unknown[]) => evaluate(code, element, ...args),
      click: () => post(`/element/${element[ELEMENT]}/click`),
      type: (...typed: Parameters<typeof keyboard.type>) =>
        focus().then(() => keyboard.type(...typed)),
    };
  }

  const findAll = (value: string) =>
    post<Record<typeof ELEMENT, string>[]>("/elements", { using: "css selector", value });
  const $$ = async (selector: string) => (await findAll(selector)).map(handleOf);
  const $ = async (selector: string) => (await $$(selector))[0] ?? null;

  async function find(selector: string) {
    const handle = await $(selector);
    if (!handle) throw new Error(`No element matches ${selector}`);
    return handle;
  }

  return {
    evaluate,
    keyboard,
    waitForNavigation,
    $,
    $$,
    $eval: async (selector: string, code: Code, ...args: unknown[]) =>
      (await find(selector)).evaluate(code, ...args),
    // The driver does not turn the ids inside an array back into elements.
    $$eval(selector: string, code: Code, ...args: unknown[]) {
      const all = `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
      return evaluate(`(${functionOf(code)})(${all}, ...${JSON.stringify(args)})`);
    },
    click: async (selector: string) => (await find(selector)).click(),
    focus: async (selector: string) => (await find(selector)).focus(),
    type: async (selector: string, ...typed: Parameters<typeof keyboard.type>) =>
      (await find(selector)).type(...typed),
    waitForSelector: (selector: string) =>
      untilTrue(`return !!document.querySelector(${JSON.stringify(selector)})`),
    goto: (url: string) => navigate("/url", { url }),
    goBack: () => navigate("/back"),
    reload: () => navigate("/refresh"),
    bringToFront: () => post("/window", { handle: tab }),
    setDefaultTimeout: (milliseconds: number) => void (timeout = milliseconds),
    async screenshot({ path }: { path: string }) {
      writeFileSync(path, await session.send<string>("GET /screenshot", undefined, tab), "base64");
    },
    close: () => session.send("DELETE /window", undefined, tab),
  };
}
