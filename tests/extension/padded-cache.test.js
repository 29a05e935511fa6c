import { MISSES_KEPT, MISSES_PER_HOUR } from "../../extension/background/hashing/miss-budget.ts";
import { PORTS_IN_ALL, PORTS_PER_TAB } from "../../extension/background/handlers/page-ports.ts";
import { WARM_LIMIT } from "../../extension/background/hashing/warm-memory.ts";
import {
  CANDIDATE_LIFETIME,
  CANDIDATES_PER_TAB,
} from "../../extension/background/hashing/candidates.ts";
import { ClipahaError, LEVEL_NAMES, LEVELS } from "../../lib/scheme/index.ts";
import { quickHash, testBackground } from "../support/background.ts";
import { PASSPHRASE, quickKdf } from "../support/vault.ts";

const ORIGIN = "https://a.test";
const HOUR = 3_600_000;

let world, page;

function begin(options) {
  world = testBackground(options);
  page = world.load(ORIGIN);
}
beforeEach(() => begin());

/** Runs one request to its end. */
async function hash(changes, from = page) {
  const before = world.engine.runs.length;
  const { events } = from.hash(changes);
  await world.clock.advance(10_000);
  return { ...events.at(-1), events, computed: world.engine.runs.length > before };
}

/** Hashes, submits, and has the site report. */
async function logIn(changes = {}, from = page) {
  const result = await hash(changes, from);
  await from.submit(result.hash, changes);
  await from.report(true);
  await world.clock.advance(0);
  return result;
}

const entries = async () => (await world.vault.list()).cacheEntries;

const withoutHash = (events) => events.map((event) => ({ ...event, hash: undefined }));

describe("a hit", () => {
  test("computes no hash and gives the same hash", async () => {
    const expected = quickHash({ id: "a.test", username: "ann", password: "pw", level: "low" });
    expect(await logIn()).toMatchObject({ hash: expected, computed: true });
    expect(await hash({ username: " Ann" })).toMatchObject({ hash: expected, computed: false });
  });

  test("sends the same events at the same times as a miss, and so does the next request", async () => {
    async function observe(password) {
      begin({ random: () => 0.5 });
      await logIn();
      const guess = await hash({ password });
      const next = await hash({ password: "another" });
      return { computed: guess.computed, events: withoutHash([...guess.events, ...next.events]) };
    }
    const [hit, miss] = [await observe("pw"), await observe("wrong")];
    expect([hit.computed, miss.computed]).toEqual([false, true]);
    expect(hit.events.map(({ at }) => at)).toEqual([0, 500, 1000, 1180, 0, 500, 1000, 1180]);
    expect(hit.events).toEqual(miss.events);
  });

  test("waits its turn, and makes the next request wait", async () => {
    await logIn();
    const ports = ["first", "pw", "last"].map((password) => page.hash({ password }));
    await world.clock.advance(10_000);
    expect(ports.map(({ events }) => events[0].at)).toEqual([0, 1180, 2360]);
    expect(ports.map(({ events }) => events.at(-1).at)).toEqual([1180, 2360, 3540]);
  });

  test.each([
    ["in the lookup", 60],
    ["after the lookup", 700],
  ])("and a miss that are cancelled %s leave the same traces", async (_, wait) => {
    async function observe(password) {
      begin();
      await logIn();
      const [cancelled, next] = [page.hash({ password }), page.hash({ password: "next" })];
      await world.clock.advance(wait);
      cancelled.close();
      await world.clock.advance(10_000);
      await page.submit(quickHash({ id: "a.test", username: "ann", password, level: "low" }));
      await page.report(true);
      const { pace, misses } = Object.fromEntries(world.session.items);
      const [{ usedAt }] = JSON.parse(world.session.items.get("vault").contents).cache;
      return { cancelled: cancelled.events, next: next.events, pace, misses, usedAt };
    }
    const hit = await observe("pw");
    expect(hit.next[0].at).toBe(wait);
    expect(hit).toEqual(await observe("wrong"));
  });

  test("takes as long as a request for a username that has no entry", async () => {
    await logIn();
    const [hit, stranger] = [await hash(), await hash({ username: "bob" })];
    expect([hit.computed, stranger.computed]).toEqual([false, true]);
    expect(withoutHash(hit.events)).toEqual(withoutHash(stranger.events));
  });

  test("takes as long as one of the recent misses, with jitter", async () => {
    let draw;
    begin({ random: () => draw });
    for (const milliseconds of [1000, 2000, 3000]) {
      world.engine.milliseconds = milliseconds;
      await (milliseconds === 1000 ? logIn() : hash({ password: String(milliseconds) }));
    }
    const times = [];
    for (draw of [0, 0.5, 0.75]) times.push(Math.round((await hash()).at));
    expect(times).toEqual([130 + 980, 130 + 2000, 130 + 3030]);
  });

  test("takes its own recorded time when no miss has been timed since the browser started", async () => {
    await logIn();
    await world.session.remove("pace");
    world.restart();
    expect(await hash()).toMatchObject({ computed: false, at: 1180 });
  });

  test("is computed when no cold run has been timed, since it has none to imitate", async () => {
    page.connect({ type: "warm", level: "low" });
    await world.clock.advance(0);
    await logIn();
    expect(await hash()).toMatchObject({ computed: true, at: 1180 });
    expect(await hash()).toMatchObject({ computed: false, at: 1180 });
  });

  test("does not imitate a miss during which the machine slept", async () => {
    await logIn();
    world.engine.milliseconds = 150_000;
    page.hash({ password: "slow" });
    await world.clock.advance(151_000);
    expect(await hash()).toMatchObject({ computed: false, at: 1180 });
  });
});

describe("the cache keeps", () => {
  const stored = () => JSON.parse(world.session.items.get("vault").contents).cache;

  test.each(LEVEL_NAMES)("Argon2id at an eighth of the work of %s, and no more", async (level) => {
    await logIn({ level });
    const [{ salt, ...params }, ...others] = world.engine.verifiers;
    const { passes, memoryKiB } = LEVELS[level];
    expect([params, others]).toMatchObject([{ passes, memoryKiB: memoryKiB / 8, lanes: 256 }, []]);

    // Of two entries under one salt, only the verifier and the hash tell the password.
    const [first] = stored();
    await logIn({ level, password: "changed" });
    const password = new TextEncoder().encode("changed");
    const verifier = await quickKdf({
      password,
      salt,
      lanes: 256,
      passes,
      memoryKiB: memoryKiB / 8,
    });
    expect(stored()).toEqual([
      {
        ...first,
        verifier: Buffer.from(verifier).toString("hex"),
        hash: quickHash({ id: "a.test", username: "ann", password: "changed", level }),
        usedAt: world.clock.now(),
      },
    ]);
  });

  test("a salt of its own for each login", async () => {
    await logIn();
    await logIn({ username: "bob" });
    expect(new Set(stored().map(({ salt }) => salt)).size).toBe(2);
  });

  test("a password whose report comes before its verifier is ready", async () => {
    const port = page.hash();
    await world.clock.advance(1050);
    await page.submit(port.events.at(-1).hash);
    await page.report(true);
    await world.clock.advance(130);
    expect(await entries()).toBe(1);
  });

  const accept = () => page.report(true);
  const thenAccept = (act) => () => Promise.resolve(act()).then(accept);

  test.each([
    ["rejected", thenAccept(() => page.report(false))],
    ["not reported on", () => undefined],
    ["accepted by another origin", () => world.load("https://b.test").report(true)],
    ["accepted by another frame", () => world.load(ORIGIN, { frameId: 2 }).report(true)],
    ["accepted in another tab", () => world.load(ORIGIN, { tabId: 2 }).report(true)],
    ["followed by another submission", thenAccept(() => page.submit("0".repeat(64)))],
    ["accepted too late", thenAccept(() => world.clock.advance(CANDIDATE_LIFETIME))],
    ["accepted by a site marked Never", thenAccept(() => world.vault.setNever(ORIGIN, true))],
    ["accepted after a lock", thenAccept(() => world.ui({ type: "lock" }))],
    ["accepted after a reset", thenAccept(() => world.ui({ type: "reset" }))],
    ["accepted after its tab closed", thenAccept(() => world.background.onTabClosed(1))],
  ])("no password that was %s", async (_, then) => {
    await page.submit((await hash()).hash);
    await then();
    await world.clock.advance(10_000);
    expect(await entries()).toBe(0);
  });

  test("no password that was only hashed", async () => {
    await hash();
    await accept();
    await world.clock.advance(10_000);
    expect(await entries()).toBe(0);
  });

  test("only a tab's latest hashes waiting for a report", async () => {
    const oldest = await hash();
    for (let n = 0; n < CANDIDATES_PER_TAB; n++) await hash({ password: `guess ${n}` });
    await page.submit(oldest.hash);
    await accept();
    await world.clock.advance(0);
    expect(await entries()).toBe(0);
  });

  test("nothing of a site once it is marked Never", async () => {
    const other = world.load("https://b.test", { tabId: 2 });
    await logIn();
    await logIn({}, other);
    await world.vault.setNever(ORIGIN, true);
    expect([(await hash()).computed, (await hash({}, other)).computed]).toEqual([true, false]);
  });

  test("nothing, and computes no verifier, when it is turned off", async () => {
    await world.vault.updateSettings({ cacheDays: 0 });
    await logIn();
    expect([await entries(), world.engine.verifiers]).toEqual([0, []]);
  });
});

describe("the cache answers only what it was given", () => {
  test.each([
    ["scheme", "http://a.test", {}],
    ["port", "https://a.test:8443", {}],
    ["host", "https://x.a.test", {}],
    ["top-level site", ORIGIN, { frameId: 2, top: "https://evil.test" }],
    ["container", ORIGIN, { container: "firefox-container-1" }],
    ["id", ORIGIN, { id: "b.test" }],
    ["level", ORIGIN, { level: "medium" }],
    ["text", ORIGIN, { text: "exact" }],
    ["kind of window", ORIGIN, { incognito: true }],
  ])("another %s is a miss", async (_, origin, options) => {
    await logIn();
    expect(await hash({}, world.load(origin, options))).toMatchObject({ computed: true });
  });

  test("a private window leaves no entry and no miss", async () => {
    await logIn({}, world.load(ORIGIN, { incognito: true }));
    expect(await entries()).toBe(0);
    expect(world.session.items.has("misses")).toBe(false);
  });

  test("a failure is passed on and not cached", async () => {
    world.engine.failure = new ClipahaError("out-of-memory", "It needs 192 MiB.");
    expect(await hash()).toMatchObject({ code: "out-of-memory", message: "It needs 192 MiB." });
    world.engine.failure = undefined;
    expect(await hash()).toMatchObject({ type: "done", computed: true });
  });

  test("a locked vault does not block a typed login", async () => {
    await world.vault.setPassphrase(PASSPHRASE);
    await world.vault.lock();
    const port = page.hash();
    await world.clock.advanceUntil(() => port.closed);
    expect(port.events.at(-1).type).toBe("done");
  });

  test("nor does a store that is full", async () => {
    await logIn();
    world.session.set = () => Promise.reject(new Error("Quota exceeded"));
    expect(await hash()).toMatchObject({ type: "done", computed: true });
  });
});

describe("the budget of misses", () => {
  async function guess(count, { cancel = false, password = (n) => `guess ${n}` } = {}) {
    for (let n = 0; n < count; n++) {
      const port = page.hash({ password: password(n) });
      await world.clock.advance(cancel ? 10 : 2000);
      port.close();
    }
  }

  test("ten misses bypass the cache for that origin and username, for an hour", async () => {
    const elsewhere = world.load("https://b.test", { tabId: 2 });
    await logIn();
    await logIn({}, elsewhere);
    await logIn({ username: "bob" });
    await guess(MISSES_PER_HOUR - 1);
    expect((await hash()).computed).toBe(false);
    await guess(1, { password: () => "the tenth" });
    world.restart();
    expect((await hash()).computed).toBe(true);
    expect((await hash({ username: "bob" })).computed).toBe(false);
    expect((await hash({}, elsewhere)).computed).toBe(false);
    await world.clock.advance(HOUR);
    expect((await hash()).computed).toBe(false);
  });

  test.each([
    ["misses", (n) => `guess ${n}`],
    ["hits", () => "pw"],
  ])("cancelled %s count", async (_, password) => {
    await logIn();
    await guess(MISSES_PER_HOUR, { cancel: true, password });
    expect((await hash()).computed).toBe(true);
  });

  test("does not show, by running out, whether a guess was a hit", async () => {
    async function observe(password) {
      begin({ random: () => 0.5 });
      await logIn();
      await guess(MISSES_PER_HOUR, { password: () => password });
      return withoutHash((await hash({ password })).events);
    }
    expect(await observe("pw")).toEqual(await observe("wrong"));
  });

  test("hits that finish do not count", async () => {
    await logIn();
    await guess(2 * MISSES_PER_HOUR, { password: () => "pw" });
    expect(world.engine.runs).toHaveLength(1);
  });

  test("a flood of usernames closes the cache, first to its origin, instead of clearing the count", async () => {
    async function flood(from) {
      for (let n = 0; n < MISSES_KEPT.perOrigin + 5; n++) {
        const port = from.hash({ username: `user ${n}` });
        await world.clock.advance(0);
        port.close();
      }
    }
    const bystander = world.load("https://b.test", { tabId: 2 });
    await logIn({}, bystander);
    await logIn();
    await flood(page);
    expect((await hash()).computed).toBe(true);
    expect((await hash({}, bystander)).computed).toBe(false);
    for (let n = 0; n < 10; n++) {
      const evil = world.load(`https://${n}.evil.test`);
      await logIn({}, evil);
      await flood(evil);
    }
    expect(world.session.items.get("misses").misses).toHaveLength(MISSES_KEPT.inAll);
    expect((await hash({}, bystander)).computed).toBe(true);
  });
});

describe("an early hash", () => {
  test("is always computed, and spends none of the budget", async () => {
    await logIn();
    for (let n = 0; n <= MISSES_PER_HOUR; n++) {
      expect((await hash({ early: true })).computed).toBe(true);
    }
    expect((await hash()).computed).toBe(false);
  });

  test("is not shown in the popup", async () => {
    page.hash({ early: true });
    await world.clock.advance(500);
    expect((await world.state()).progress).toBeNull();
  });

  test("reaches the cache once it is accepted", async () => {
    const early = await logIn({ early: true });
    expect(await hash()).toMatchObject({ computed: false, hash: early.hash });
  });
});

describe("warming", () => {
  async function warm(from = page) {
    const port = from.connect({ type: "warm", level: "low" });
    await world.clock.advance(0);
    return port;
  }

  test("serves a site that has nothing cached", async () => {
    await warm();
    await logIn();
    expect(world.engine.runs[0].warm).toBe(true);
  });

  test("outlives early hashes, cancelled or finished, also where the site has an entry", async () => {
    await logIn();
    await warm();
    const cancelled = page.hash({ early: true, password: "p" });
    await world.clock.advance(100);
    cancelled.close();
    await hash({ early: true });
    await hash({ early: true, username: "bob" });
    expect(world.engine.runs.slice(1).map((run) => run.warm)).toEqual([true, true, true]);
    expect(world.engine.warmings).toBe(1);
  });

  test.each([
    ["ends", 2000],
    ["is cancelled", 700],
  ])("is the same around a hit and a miss that %s: there is none", async (_, wait) => {
    async function observe(password) {
      begin();
      await logIn();
      await warm();
      const guess = page.hash({ password });
      await world.clock.advance(50);
      const seen = [world.engine.warmings];
      await warm();
      await world.clock.advance(wait);
      seen.push(world.engine.warmings);
      guess.close();
      await world.clock.advance(0);
      seen.push(world.engine.warmings);
      await warm();
      return [...seen, world.engine.warmings];
    }
    expect([await observe("pw"), await observe("wrong")]).toEqual([
      [0, 0, 0, 1],
      [0, 0, 0, 1],
    ]);
  });

  test("by another site does not speed up a miss that could have been a hit", async () => {
    await logIn();
    await warm(world.load("https://evil.test", { tabId: 2 }));
    expect(world.engine.warmings).toBe(1);
    await hash({ password: "wrong" });
    expect(world.engine.runs[1].warm).toBe(false);
  });

  test("does not shorten the times that hits imitate", async () => {
    await logIn();
    const other = world.load("https://evil.test", { tabId: 2 });
    await warm(other);
    world.engine.milliseconds = 500;
    await hash({}, other);
    expect(await hash()).toMatchObject({ computed: false, at: 1180 });
  });

  test("changes hands without freeing the memory, unless the level is another", async () => {
    const heldBefore = [];
    const { warm: warmEngine } = world.engine;
    world.engine.warm = () => (heldBefore.push(world.engine.warmings), warmEngine());
    for (const level of ["ultra", "ultra", "low"]) {
      page.connect({ type: "warm", level });
      await world.clock.advance(0);
    }
    expect([heldBefore, world.engine.warmings]).toEqual([[0, 1, 0], 1]);
  });

  test("holds memory for one page at a time, until its port closes or a minute is up", async () => {
    await warm();
    const second = await warm();
    expect(world.engine.warmings).toBe(1);
    second.close();
    expect(world.engine.warmings).toBe(0);
    await warm();
    await world.clock.advance(WARM_LIMIT);
    expect(world.engine.warmings).toBe(0);
  });
});

describe("a page's requests", () => {
  test("keep the background awake, and show in the popup, while they run", async () => {
    page.hash();
    await world.clock.advance(500);
    expect(world.seen.awake).toBe(1);
    expect((await world.state()).progress).toBeGreaterThan(0);
    await world.clock.advance(1000);
    expect(world.seen.awake).toBe(0);
    expect((await world.state()).progress).toBeNull();
  });

  test("cannot read the exact time of another site's hash off their progress", async () => {
    async function progressAfter(milliseconds) {
      begin();
      world.engine.milliseconds = milliseconds;
      await hash();
      const { events } = await hash({}, world.load("https://b.test", { incognito: true }));
      return events[1].fraction;
    }
    expect(await progressAfter(1001)).toBe(await progressAfter(1100));
    expect(await progressAfter(1001)).toBeGreaterThan(await progressAfter(4000));
  });

  test("are cancelled when the page goes, running or waiting", async () => {
    const ports = [page.hash(), page.hash({ password: "waiting" })];
    await world.clock.advance(100);
    for (const port of ports) port.close();
    await world.clock.advance(10_000);
    expect(world.engine.runs).toMatchObject([{ password: "pw", cancelled: true }]);
    expect((await world.vault.list()).cacheEntries).toBe(0);
  });

  test("take turns with those of other tabs", async () => {
    for (const password of ["a1", "a2", "a3"]) page.hash({ password });
    const other = world.load("https://b.test", { tabId: 2 });
    for (const password of ["b1", "b2"]) other.hash({ password });
    await world.clock.advance(10_000);
    expect(world.engine.runs.map(({ password }) => password).join(" ")).toBe("a1 b1 a2 b2 a3");
  });

  test("can be cancelled in the popup", async () => {
    const port = page.hash();
    await world.clock.advance(100);
    await world.ui({ type: "cancel", tabId: 1 });
    await world.clock.advance(0);
    expect(port.events.at(-1)).toMatchObject({ type: "error", code: "aborted", at: 100 });
  });

  test("are bounded in each tab and in all", () => {
    const fill = (tabId) => {
      const from = world.load(ORIGIN, { tabId });
      return Array.from({ length: PORTS_PER_TAB + 1 }, () => from.hash());
    };
    const first = fill(1);
    expect(first.filter(({ closed }) => closed)).toEqual([first.at(-1)]);
    first[0].close();
    expect(page.hash().closed).toBe(false);
    const rest = Array.from({ length: 20 }, (_, n) => fill(n + 2)).flat();
    expect(rest.filter(({ closed }) => !closed)).toHaveLength(PORTS_IN_ALL - PORTS_PER_TAB);
  });

  test("are one to a port", async () => {
    const port = page.hash();
    port.send({ type: "warm", level: "ultra" });
    await world.clock.advance(10_000);
    expect(port).toMatchObject({ closed: true, events: [] });
  });

  test("name the field that is past its limit, and compute nothing", async () => {
    expect(await hash({ password: "x".repeat(4097) })).toMatchObject({
      code: "invalid-input",
      field: "password",
      computed: false,
    });
    expect(page.hash({ password: "x".repeat(1e6) }).closed).toBe(true);
  });

  test("get nothing from an opaque origin", async () => {
    const port = world.load("null").hash();
    await world.clock.advance(10_000);
    expect(port).toMatchObject({ closed: true, events: [] });
  });
});
