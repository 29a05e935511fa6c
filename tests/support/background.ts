// The real background and the real vault, in Node, on a clock that only the test moves.
import { createHash } from "node:crypto";
import { setImmediate as settle } from "node:timers/promises";
import { Background } from "../../extension/background/background.ts";
import type {
  BackgroundPlatform,
  BrowserApi,
  Clock,
  HashEngine,
} from "../../extension/background/platform.ts";
import type { Sender } from "../../extension/decision.ts";
import type { NativeHost } from "../../extension/host/index.ts";
import type {
  Fill,
  FormDescription,
  HashEvent,
  Outcome,
  PopupState,
} from "../../extension/messages/index.ts";
import type { DeriveKey } from "../../extension/vault/index.ts";
import { type Argon2Params, ClipahaError, type HashInput } from "../../lib/scheme/index.ts";
import { memoryVault, quickKdf } from "./vault.ts";

const EXTENSION = "chrome-extension://clipaha";
export const POPUP: Sender = { origin: EXTENSION, url: `${EXTENSION}/ui/popup.html` };

/** What the stand-in engine answers. */
export function quickHash({ id, username, password, level }: HashInput): string {
  return createHash("sha256")
    .update(JSON.stringify([id, username, password, level]))
    .digest("hex");
}

function manualClock() {
  let now = Date.UTC(2026, 0, 1);
  const timers = new Set<{ at: number; callback: () => void }>();
  const clock: Clock = {
    now: () => now,
    monotonic: () => now,
    after(milliseconds, callback) {
      const timer = { at: now + Math.max(milliseconds, 0), callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };

  async function advance(milliseconds: number): Promise<void> {
    const end = now + milliseconds;
    for (;;) {
      await settle();
      const [next] = [...timers].sort((a, b) => a.at - b.at);
      if (!next || next.at > end) break;
      timers.delete(next);
      now = next.at;
      next.callback();
    }
    now = end;
  }

  /** For work that also waits for real cryptography, which the clock does not drive. */
  async function advanceUntil(done: () => boolean): Promise<void> {
    while (!done()) await advance(1000);
  }

  return { ...clock, advance, advanceUntil };
}

function timedEngine(clock: Clock) {
  function work(run: { cancelled: boolean }, milliseconds: number, signal?: AbortSignal) {
    return new Promise<void>((resolve, reject) => {
      const callOff = clock.after(milliseconds, () => {
        signal?.removeEventListener("abort", cancel);
        if (engine.failure) reject(engine.failure);
        else resolve();
      });
      function cancel() {
        run.cancelled = true;
        callOff();
        reject(new ClipahaError("aborted", "Cancelled."));
      }
      signal?.addEventListener("abort", cancel);
    });
  }

  const engine = {
    milliseconds: 1050,
    runs: [] as (HashInput & { warm: boolean; cancelled: boolean })[],
    /** The cache's runs of Argon2id. Each takes 130 ms. */
    verifiers: [] as (Omit<Argon2Params, "password"> & { cancelled: boolean })[],
    warmings: 0,
    failure: undefined as Error | undefined,
    allCores: true,
    ready: () => Promise.resolve(),
    warm() {
      engine.warmings++;
      return () => engine.warmings--;
    },
    async hash({ signal, ...input }: Parameters<HashEngine["hash"]>[0]) {
      const run = { ...input, warm: engine.warmings > 0, cancelled: false };
      engine.runs.push(run);
      await work(run, engine.milliseconds, signal);
      return { hash: quickHash(input), engine: "simd", threads: 1 };
    },
    async argon2({ password, ...params }: Argon2Params, signal?: AbortSignal) {
      const run = { ...params, cancelled: false };
      engine.verifiers.push(run);
      await work(run, 130, signal);
      return quickKdf({ password, ...params });
    },
  };
  return engine;
}

interface VisitOptions extends Partial<FormDescription> {
  tabId?: number;
  frameId?: number;
  /** The tab's own origin, for a frame. */
  top?: string;
  /** The address that the browser gives for the tab, if a test needs one. */
  url?: string;
  incognito?: boolean;
  container?: string;
}

interface Surroundings {
  random?: () => number;
  host?: Partial<NativeHost>;
  argon2?: DeriveKey;
  hostAccess?: Awaited<ReturnType<BrowserApi["hostAccess"]>>;
}

export function testBackground(surroundings: Surroundings = {}) {
  const { random = () => 0.5, host, hostAccess = "granted", argon2 = quickKdf } = surroundings;
  const clock = manualClock();
  const engine = timedEngine(clock);
  const store = memoryVault({ now: () => clock.now(), argon2 });
  /** By tab and frame. */
  const documents = new Map<
    string,
    { sender: Sender; form: FormDescription; fills: Fill[]; url?: string }
  >();
  const seen = {
    badges: new Map<number, string | null>(),
    alarms: new Map<string, number>(),
    popups: [] as number[],
    notices: [] as string[],
    /** The documents that were told to drop their fills. */
    forgotten: [] as string[],
    awake: 0,
  };

  const browser: BrowserApi = {
    extensionOrigin: EXTENSION,
    tab(tabId = 1) {
      const { sender, url } = documents.get(`${tabId}/0`) ?? {};
      return Promise.resolve({ tabId, url, private: sender?.tab?.incognito ?? false });
    },
    // Like a browser without document ids, and a content script that checks nothing.
    ask({ tabId, frameId }, command) {
      const document = documents.get(`${tabId}/${frameId}`);
      if (command.type === "origin") return Promise.resolve(document?.sender.origin);
      if (command.type === "describe") return Promise.resolve(document?.form);
      if (command.type === "fill") document?.fills.push(command);
      else if (document) seen.forgotten.push(document.form.document);
      return Promise.resolve(world.fillAnswer);
    },
    nextPage: () => new Promise((resolve) => clock.after(1000, resolve)),
    scan: () => Promise.resolve(),
    setBadge: (tabId, badge) => seen.badges.set(tabId, badge),
    openPopup: (tabId) => seen.popups.push(tabId),
    notify: ({ type }) => void seen.notices.push(type),
    notePage: () => undefined,
    setAlarm: (name, when) => seen.alarms.set(name, when),
    stayAwake(work) {
      seen.awake++;
      return work.finally(() => seen.awake--);
    },
    hostAccess: () => Promise.resolve(hostAccess),
  };

  const platform: Omit<BackgroundPlatform, "vault"> = {
    ...{ browser, clock, engine, random, session: store.session },
    host: { close: () => undefined, ...host } as NativeHost,
  };

  function connect(sender: Sender, request: unknown) {
    const start = clock.now();
    const listeners = { message: (message: unknown) => message, disconnect: () => {} };
    const port = {
      /** Each with the time since the request. */
      events: [] as (HashEvent & { at: number })[],
      closed: false,
      send: (message: unknown) => listeners.message(message),
      close: () => listeners.disconnect(),
    };
    world.background.onPort({
      sender,
      postMessage: (event) => port.events.push({ ...event, at: clock.now() - start }),
      disconnect: () => (port.closed = true),
      onMessage: { addListener: (listener) => (listeners.message = listener) },
      onDisconnect: { addListener: (listener) => (listeners.disconnect = listener) },
    });
    port.send(request);
    return port;
  }

  /** Loads a document with a sign-in form into a frame, in place of the one that was there. */
  function load(origin: string, options: VisitOptions = {}) {
    const {
      tabId = 1,
      frameId = 0,
      top = origin,
      incognito = false,
      container,
      url,
      ...rest
    } = options;
    const tab = { id: tabId, url: `${top}/`, incognito, cookieStoreId: container };
    const sender = { origin, url: `${origin}/login`, frameId, tab };
    const form: FormDescription = {
      ...{ document: crypto.randomUUID(), form: 0, id: "a.test", level: "low", text: "standard" },
      ...{ previousLevels: [], username: "", fillable: true, sameOriginAction: true },
      ...{ focused: false, ...rest },
    };
    const document = { sender, form, url, fills: [] as Fill[] };
    documents.set(`${tabId}/${frameId}`, document);
    const login = () => ({ id: form.id, level: form.level, text: form.text, username: "ann" });
    const say = (message: unknown) => world.background.onMessage(message, sender);
    return {
      ...document,
      say,
      connect: (request: unknown) => connect(sender, request),
      hash: (changes = {}) =>
        connect(sender, { type: "hash", ...login(), password: "pw", ...changes }),
      submit: (hash: string, changes = {}) =>
        say({ type: "submitted", ...login(), hash, ...changes }),
      report: (accepted: boolean) => say({ type: "result", accepted }),
    };
  }

  const world = {
    ...{ clock, engine, seen, load, host: platform.host, session: store.session, disk: store.disk },
    vault: store.vault,
    /** What every frame answers to a fill. */
    fillAnswer: "filled" as string | null,
    background: new Background({ ...platform, vault: store.vault }),
    /** Loads a document and lets it announce its form. */
    async visit(origin: string, options?: VisitOptions) {
      const page = load(origin, options);
      await page.say({ type: "form-found", document: page.form.document });
      return page;
    },
    ui: (request: unknown) =>
      world.background.onMessage(request, POPUP) as Promise<Outcome<unknown>>,
    async state(tabId = 1): Promise<PopupState> {
      const outcome = await world.ui({ type: "popup-state", tabId });
      if (!outcome.ok) throw new Error(outcome.error.code);
      return outcome.value as PopupState;
    },
    /** Makes a choice in the popup for tab 1's form. `meanwhile` happens while it is hashed. */
    async choose(request: object, meanwhile?: () => unknown): Promise<Outcome<unknown>> {
      const target = (await world.state()).form?.target;
      let settled = false;
      const outcome = world.ui({ target, ...request }).finally(() => (settled = true));
      await clock.advance(100);
      await meanwhile?.();
      await clock.advanceUntil(() => settled);
      return outcome;
    },
    restart() {
      world.vault = store.restartBackground();
      world.background = new Background({ ...platform, vault: world.vault });
    },
  };
  return world;
}
