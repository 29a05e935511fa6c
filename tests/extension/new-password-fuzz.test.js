// Random lives of one account's password. Whatever happens, the user can still sign in.
import fc from "fast-check";
import { HostError } from "../../extension/host/index.ts";
import { PASSPHRASE } from "../support/vault.ts";
import { CHANGE, ORIGIN, passwordLife, REGISTRATION } from "./password-life.js";

const ADDRESS = "ann@a.test";

const tabId = fc.constantFrom(1, 2);
const step = (name, fields = {}) => fc.record({ name: fc.constant(name), ...fields });

const setting = step("set", {
  tabId,
  form: fc.constantFrom("registration", "change", "reset"),
  // Few, so that a password is often tried twice.
  password: fc.constantFrom("a", "b", "c", "d"),
  site: fc.constantFrom(
    "accepts",
    "rejects",
    "stores in silence",
    "ignores",
    "gets it twice",
    "never gets it",
  ),
  late: fc.boolean(),
});
const signingIn = step("signIn", {
  tabId,
  byAlias: fc.boolean(),
  choice: fc.nat(4),
  late: fc.boolean(),
});

const aliases = fc.constantFrom([], [ADDRESS]);

const steps = fc.array(
  fc.oneof(
    { weight: 6, arbitrary: setting },
    { weight: 3, arbitrary: signingIn },
    { weight: 3, arbitrary: step("report", { tabId }) },
    step("answer", { tabId, answer: fc.constantFrom("save", "dismiss") }),
    step("closeTab", { tabId }),
    step("wait", { minutes: fc.constantFrom(1, 6, 11) }),
    ...["lock", "unlock", "killHost", "stopBackground", "toggleRefusal"].map((name) => step(name)),
  ),
  { minLength: 4, maxLength: 20, size: "max" },
);

/** A site and its user. `place` is "vault" or "manager", and `aliases` are her other names. */
async function begin(place, isRegistered, aliases) {
  const life = passwordLife();
  const { world, manager, hashOf } = life;
  const site = { password: isRegistered ? "first" : undefined };
  /** The passwords that the site has said it accepts. */
  const confirmed = new Set([site.password]);
  /** Each try, until the extension has heard that the site does not have it. */
  const tries = new Set();
  /** The passwords that were saved as a new entry, because the manager had no real one yet. */
  const registered = new Set();
  /** By tab: the report that is still on its way. */
  const onTheWay = new Map();
  let isRefusing = false;

  await world.ui({ type: "set-passphrase", passphrase: PASSPHRASE });
  await world.ui({ type: "update-settings", changes: { autoLockMinutes: 0 } });
  if (isRegistered && place === "vault") {
    const others = aliases.map((username) => ({ username, hash: hashOf("first", username) }));
    await life.saveAccount("first", aliases.length > 0 ? { aliases: others } : {});
  }
  if (isRegistered && place === "manager") manager.add("ann", "first");
  manager.beforeWrite = () => isRefusing && Promise.reject(new HostError("denied", "Cancelled."));

  const isLocked = async () => (await world.vault.status()).state === "locked";
  const entry = (each) => ({ manager: "pass", key: each.key });

  /** Each way to sign in: its request, its source for a change, and its password. */
  async function ways(username = "ann") {
    if (place === "manager") {
      return [...manager.entries.values()].map((each) => ({
        request: { type: "manager-sign-in", entry: entry(each) },
        current: { source: "manager", entry: entry(each) },
        password: each.password,
      }));
    }
    if (await isLocked()) return [];
    const passwords = await life.saved();
    return (await world.vault.list()).accounts.map(({ pending }, at) => ({
      request: { type: "autofill", username, pending },
      current: { source: "account", pending },
      password: passwords[at].replace(/[?!]/, ""),
    }));
  }

  async function answerWith(tab, late, report) {
    onTheWay.set(tab, report);
    if (!late) await actions.report({ tabId: tab });
  }

  const actions = {
    async set({ tabId, form, password, site: reaction, late }) {
      onTheWay.delete(tabId);
      const way = (await ways()).find((each) => each.password === site.password);
      const current =
        form === "change" ? (way?.current ?? { source: "typed", password: "?" }) : undefined;
      const real = [...manager.entries.values()].find(({ pending }) => !pending);
      const saveIn = place === "vault" ? "vault" : { manager: "pass", key: real?.key };
      const shape =
        form === "registration" ? REGISTRATION : { ...CHANGE, fillable: form === "change" };
      for (const alias of aliases) hashOf(password, alias);
      const page = await life.make(password, { ...shape, tabId, aliases }, { current, saveIn });
      if (!page.outcome.ok) return;
      const attempt = { password };
      tries.add(attempt);
      if (place === "manager" && !real) registered.add(password);
      if (reaction === "never gets it") {
        await page.say({ type: "unsent", key: page.fills[0].key });
        tries.delete(attempt);
        return;
      }
      await page.send();
      const sentAt = world.clock.now();
      if (reaction === "gets it twice") await page.send();
      if (reaction !== "rejects" && reaction !== "ignores") site.password = password;
      if (reaction === "stores in silence" || reaction === "ignores") return;
      await answerWith(tabId, late, async () => {
        if (reaction === "accepts") confirmed.add(password);
        await page.report(reaction === "accepts");
        const isHeard = !isRefusing && world.clock.now() - sentAt < 5 * 60_000;
        const isAlone = [...tries].every((each) => each === attempt || each.password !== password);
        if (reaction === "rejects" && isHeard && isAlone) tries.delete(attempt);
      });
    },
    async signIn({ tabId, choice, late, byAlias }) {
      onTheWay.delete(tabId);
      const all = await ways(byAlias ? aliases[0] : undefined);
      const way = all[choice % all.length];
      if (!way) return;
      const page = await life.fill({ tabId }, way.request);
      await page.send();
      const works = way.password === site.password;
      if (works) confirmed.add(way.password);
      await answerWith(tabId, late, () => page.report(works));
    },
    async report({ tabId }) {
      await onTheWay.get(tabId)?.();
      onTheWay.delete(tabId);
    },
    async answer({ tabId, answer }) {
      const question = await life.question(tabId);
      // The user does not say that a sign-in worked before she has seen its answer.
      if (question && question.offer !== "confirm") await life.answer(answer, tabId);
    },
    closeTab({ tabId }) {
      onTheWay.delete(tabId);
      return world.background.onTabClosed(tabId);
    },
    async wait({ minutes }) {
      await world.clock.advance(minutes * 60_000);
      await world.background.onAlarm();
    },
    lock: () => world.ui({ type: "lock" }),
    async unlock() {
      await world.ui({ type: "unlock", passphrase: PASSPHRASE });
      await world.background.onAlarm();
    },
    killHost: () => manager.killHost(),
    stopBackground: () => world.restart(),
    toggleRefusal: () => (isRefusing = !isRefusing),
  };

  /** A new entry replaces no other, so each registration that the site accepts may leave one. */
  const mostReal = () => Math.max(1, [...registered].filter((each) => confirmed.has(each)).length);
  let lastSeen = [];
  let hadConfirmed = false;

  /** A locked vault holds what it last held, and what waits for it to open. */
  async function held() {
    if (place === "manager") return { all: manager.passwords(), waiting: "" };
    if (!(await isLocked())) lastSeen = (await life.saved()).map((each) => each.replace("!", ""));
    return { all: lastSeen, waiting: JSON.stringify(world.session.items.get("updates") ?? "") };
  }

  async function check() {
    const { all, waiting } = await held();
    const real = all.filter((each) => !each.endsWith("?"));
    const pending = all.filter((each) => each.endsWith("?")).map((each) => each.slice(0, -1));
    if (site.password && !waiting.includes(hashOf(site.password))) {
      expect([...real, ...pending]).toContain(site.password);
    }
    hadConfirmed ||= real.length > 0;
    expect(real.length > 0).toBe(hadConfirmed);
    expect(real.length).toBeLessThanOrEqual(mostReal());
    expect([...confirmed]).toEqual(expect.arrayContaining(real));
    expect(new Set([...real, ...pending]).size).toBe(all.length);
    const mayBeHeld = [...tries].map(({ password }) => password);
    if (!(await isLocked())) expect(mayBeHeld).toEqual(expect.arrayContaining(pending));
  }

  /** Once all is quiet, one sign-in confirms the site's password and leaves nothing pending. */
  async function end() {
    isRefusing = false;
    await actions.unlock();
    await actions.wait({ minutes: 11 });
    await check();
    if (!site.password) return;
    const choice = (await ways()).findIndex(({ password }) => password === site.password);
    await actions.signIn({ tabId: 1, choice });
    const { all } = await held();
    expect(all).toContain(site.password);
    expect(all.filter((each) => each.endsWith("?"))).toEqual([]);
    await check();
  }

  await world.visit(ORIGIN);
  await check();
  return { actions, check, end };
}

test.each(["vault", "manager"])(
  "no sequence of events loses the password in a %s",
  async (place) => {
    await fc.assert(
      fc.asyncProperty(fc.boolean(), aliases, steps, async (isRegistered, names, sequence) => {
        const { actions, check, end } = await begin(place, isRegistered, names);
        for (const each of sequence) {
          await actions[each.name](each);
          await check();
        }
        await end();
      }),
    );
  },
);
