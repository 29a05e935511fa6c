// The wait as a visitor meets it: someone types into a form at a human pace and presses Enter, and
// the clock runs until the request reaches the server.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, KeyInput, Page } from "puppeteer-core";
import { BROWSERS, launch } from "../tests/support/browsers.ts";
import { launchExtension } from "../tests/support/extension.ts";
import { FRAME_ROUTES, serve } from "../tests/support/serve.ts";
import { cpuClock } from "./support/browser-cpu.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

/** The targets are Chromium's. `BROWSERS=firefox` measures that instead. */
const [BROWSER = "chromium"] = BROWSERS;
const ROUNDS = QUICK ? 1 : 7;
/** These forms take long to type, so only every third round has them. */
const LONG_FORMS_EVERY = 3;

const GAP_MS = { least: 140, most: 420 };
const ENTER_MS = 300;
const NAME = "ann";
const PASSWORD = "brook7-vexum";
const NEW_PASSWORD = QUICK ? "zq4+odwyf" : "zq4+odwy-elm";
/** Enough for the page's frame to load, and later for its memory to be touched or given back. */
const SETTLE_MS = { page: 300, memory: 700 };

const TARGET = { headStartMs: 250, shareOfCold: 0.1, hashesOfCpu: 4, keyMs: 16 };

const password = (role: string, name?: string) =>
  `<input type="password" autocomplete="${role}-password" ${name ? `data-clipaha-name="${name}"` : ""} required>`;
const USERNAME = `<input name="username" autocomplete="username">`;
const KNOWN_USERNAME = `<input name="username" autocomplete="username" value="${NAME}" hidden>`;
const NEW_AND_REPEAT = password("new", "new") + password("new");

/** Each form's inputs, and what is typed into them. */
const FORMS = {
  login: { inputs: USERNAME + password("current", "password"), texts: [NAME, PASSWORD] },
  registration: { inputs: USERNAME + NEW_AND_REPEAT, texts: [NAME, NEW_PASSWORD, NEW_PASSWORD] },
  change: {
    inputs: KNOWN_USERNAME + password("current", "password") + NEW_AND_REPEAT,
    texts: [PASSWORD, NEW_PASSWORD, NEW_PASSWORD],
  },
};
type FormName = keyof typeof FORMS;

const WATCH = `
  var seen = { keys: [] };
  addEventListener("keydown", ({ key, timeStamp }) => {
    if (key === "Enter") seen.enterAt = Date.now() - (performance.now() - timeStamp);
    else requestAnimationFrame(() => seen.keys.push(performance.now() - timeStamp));
  }, true);
  addEventListener("clipaha:hashed", ({ detail }) => (seen.hash = JSON.parse(detail).milliseconds));
  addEventListener("clipaha:error", ({ detail }) => fetch("/sent?error", { method: "POST", body: detail }));`;

const pageOf = (inputs: string) => `<!doctype html><title>Typist</title>
  <form method="post" action="/sent" data-clipaha="localhost" data-clipaha-level="medium"
    data-clipaha-format="credential">${inputs}<button>Go</button></form>
  <script>${WATCH}</script><script src="/clipaha.js"></script>`;

let onArrival: (request: { at: number; body: string; isError: boolean }) => void = () => undefined;
const site = await serve({
  ...FRAME_ROUTES,
  ...Object.fromEntries(
    Object.entries(FORMS).map(([name, { inputs }]) => [`/${name}`, pageOf(inputs)]),
  ),
  "/sent": ({ url, body }) => {
    onArrival({ at: Date.now(), body, isError: url.searchParams.has("error") });
    return { status: 204 };
  },
});

/** The same in every run, and for the script and the extension. */
function gap(round: number, key: number): number {
  const draw = createHash("sha256").update(`${round} ${key}`).digest().readUInt32BE() / 2 ** 32;
  return GAP_MS.least + draw * (GAP_MS.most - GAP_MS.least);
}

/** Types the texts with Tab between them, and returns when Enter is due. */
async function type(page: Page, texts: string[], round: number): Promise<void> {
  const keys = Array.from(texts.join("\t"), (key) => (key === "\t" ? "Tab" : key) as KeyInput);
  let due = performance.now();
  for (const [index, key] of keys.entries()) {
    await page.keyboard.press(key);
    due += index < keys.length - 1 ? gap(round, index) : ENTER_MS;
    await sleep(Math.max(due - performance.now(), 0));
  }
}

/** Fills in a login so that its hash starts only at Enter. Without a key press it finds no memory. */
async function fillLogin(page: Page, memory: "warm" | "cold"): Promise<void> {
  await page.evaluate("Clipaha.attach(document.forms[0], { early: false })");
  if (memory === "warm") {
    await page.keyboard.press("a");
    await sleep(SETTLE_MS.memory);
  }
  await page.$$eval(
    "input",
    (inputs, texts) => inputs.forEach((input, index) => (input.value = texts[index] ?? "")),
    FORMS.login.texts,
  );
}

/** In milliseconds. */
interface Visit {
  /** From Enter to the request's arrival. */
  wait: number;
  /** From the start of hashing at Enter to its end, as the page reports it. */
  hash: number;
  /** The whole browser's processor time, from the first key to the request's arrival. */
  cpu: number;
  /** From each key's press to the next frame. */
  keys: number[];
}

/** What each form posted first. However it is hashed, it must post the same. */
const posted = new Map<FormName, string>();

async function contender(label: string, browser: Browser) {
  const page = await browser.newPage();
  const cpuTime = await cpuClock(BROWSER, browser);
  const visits: Record<FormName | "warm" | "cold", Visit[]> = {
    ...{ login: [], registration: [], change: [] },
    ...{ warm: [], cold: [] },
  };

  async function visit(form: FormName, fill: () => Promise<void>): Promise<Visit> {
    await page.goto(site.url(`/${form}`));
    await page.focus("input:not([hidden])");
    await sleep(SETTLE_MS.page);
    const cpuBefore = await cpuTime();
    await fill();
    const arrival = new Promise<Parameters<typeof onArrival>[0]>((done) => (onArrival = done));
    await page.keyboard.press("Enter");
    const { at, body, isError } = await arrival;
    const cpu = (await cpuTime()) - cpuBefore;
    if (isError || body !== (posted.get(form) ?? body)) throw new Error(`${form} sent ${body}`);
    posted.set(form, body);
    const seen = (await page.evaluate("seen")) as Visit & { enterAt: number };
    return { wait: at - seen.enterAt, hash: seen.hash, cpu, keys: seen.keys };
  }

  async function play(round: number): Promise<void> {
    for (const memory of ["cold", "warm"] as const) {
      visits[memory].push(await visit("login", () => fillLogin(page, memory)));
    }
    const forms = round % LONG_FORMS_EVERY ? ["login"] : Object.keys(FORMS);
    for (const form of forms as FormName[]) {
      visits[form].push(await visit(form, () => type(page, FORMS[form].texts, round)));
    }
  }

  const middle = (kind: keyof typeof visits, figure: "wait" | "hash" | "cpu") =>
    median(visits[kind].map((each) => each[figure]));
  return { label, play, middle, logins: visits.login };
}

const browsers = [await launch(BROWSER), (await launchExtension(BROWSER)).browser] as const;
const contenders = [
  await contender("script alone", browsers[0]),
  await contender("with the extension", browsers[1]),
];
try {
  for (let round = 0; round < ROUNDS; round++) {
    for (const { play } of round % 2 ? contenders.toReversed() : contenders) await play(round);
  }
} finally {
  await Promise.all([...browsers.map((browser) => browser.close()), site.close()]);
}

const judged = (figure: number, most: number) =>
  `${figure.toFixed(0)} (at most ${most.toFixed(0)}: ${verdict(figure <= most)})`;
const shown = (figure: number) => figure.toFixed(0);
const row = (label: string, cell: (each: (typeof contenders)[number]) => string) => [
  label,
  ...contenders.map(cell),
];

printTable(
  `A typist on an ordinary page at medium in ${BROWSER}, in milliseconds (medians of ${ROUNDS} ` +
    `logins, and of ${Math.ceil(ROUNDS / LONG_FORMS_EVERY)} for the other forms)`,
  ["", ...contenders.map(({ label }) => label)],
  [
    row("a cold hash", ({ middle }) => shown(middle("cold", "hash"))),
    row("a warm hash", ({ middle }) => shown(middle("warm", "hash"))),
    row("wait at a login", ({ middle }) =>
      judged(middle("login", "wait"), middle("warm", "hash") - TARGET.headStartMs),
    ),
    ...(["registration", "change"] as const).map((form) =>
      row(`wait at a ${form}`, ({ middle }) =>
        judged(middle(form, "wait"), middle("cold", "hash") * TARGET.shareOfCold),
      ),
    ),
    row("processor time of a cold hash", ({ middle }) => shown(middle("cold", "cpu"))),
    row("processor time of a whole login", ({ middle }) =>
      judged(middle("login", "cpu"), middle("cold", "cpu") * TARGET.hashesOfCpu),
    ),
    row("a login's median key is drawn after", ({ logins }) =>
      judged(median(logins.flatMap(({ keys }) => keys)), TARGET.keyMs),
    ),
    row("its slowest key is drawn after", ({ logins }) =>
      judged(median(logins.map(({ keys }) => Math.max(...keys))), TARGET.keyMs),
    ),
  ],
);
