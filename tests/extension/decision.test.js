import { readFileSync } from "node:fs";
import {
  belongsTo,
  cacheScope,
  decide,
  frameOf,
  isOwnPage,
  privateAccess,
  releaseFault,
  shortcutChoice,
} from "../../extension/decision.ts";

const DEVICE = `device:${"0123456789abcdef".repeat(2)}`;
const NOTHING = { paired: [], saved: [], locked: false };
const verdict = (access) => [access.kind, access.reason].join(" ").trim();

// The native host's tests read the same table.
describe("the release cases", () => {
  const { cases } = JSON.parse(readFileSync(new URL("../release-cases.json", import.meta.url)));

  function answer({ known, request }, choice, pairedId) {
    const { origins = [], ...parameters } = known ?? {};
    const accounts = origins.map((origin) => ({ ...parameters, origin, username: "ann" }));
    const saved = known?.id === request.id ? origins : [];
    const where = { tabId: 1, frameId: 0, document: "d", form: 0 };
    const target = { ...where, aliases: [], ...request };
    const form = { ...target, fillable: true, newPassword: true, sameOriginAction: true };
    const live = { frame: { ...where, origin: request.origin, pairedId }, form };
    const knowledge = { ...NOTHING, saved, origins, accounts };
    return decide({ target, username: "ann", ...choice }, live, knowledge);
  }
  const outcome = (...question) => answer(...question).code ?? "allowed";

  test.each(cases)("$why", (each) => {
    expect(outcome(each, { current: "account" })).toBe(each.account);
    for (const choice of [{ current: "typed" }, { current: "manager" }, { newPassword: "kept" }]) {
      expect(outcome(each, choice)).toBe(each.private);
    }
    if (!each.levels) return;
    const { previousLevels } = answer(each, { current: "typed" }, each.request.id);
    expect([each.request.level, ...previousLevels.toReversed()]).toEqual(each.levels);
  });
});

describe("private sign-in, by the names alone", () => {
  test.each([
    ["https://example.com", "example.com", "allowed"],
    ["https://example.com", "example.com/staff", "allowed"],
    ["https://xn--bcher-kva.example", "xn--bcher-kva.example", "allowed"],
    ["https://ann.github.io", "ann.github.io", "allowed"],

    ["https://example.com:8443", "example.com", "pairing other-port"],
    ["http://example.com", "example.com", "pairing plain-http"],
    ["http://example.com:443", "example.com", "pairing plain-http"],
    ["http://localhost:8080", "localhost", "allowed"],
    ["https://localhost:8443", "localhost/app", "allowed"],
    ["http://localhost:8080", DEVICE, "pairing device"],
    ["http://localhost:8080", "example.com", "refused foreign-id"],
    ["http://localhost.evil.test", "localhost", "refused foreign-id"],
    ["http://nas:5000", "nas", "pairing plain-http"],
    ["http://[::1]:8080", "[::1]", "pairing plain-http"],
    ["https://login.example.com", "example.com", "pairing subdomain"],
    ["https://a.b.example.co.uk", "example.co.uk/x", "pairing subdomain"],
    ["http://192.168.1.1", DEVICE, "pairing device"],
    ["https://example.com", DEVICE, "pairing device"],

    ["https://evil.test", "example.com", "refused foreign-id"],
    ["https://evil.test", "example.com/evil.test", "refused foreign-id"],
    ["https://notexample.com", "example.com", "refused foreign-id"],
    ["https://example.com.evil.test", "example.com", "refused foreign-id"],
    ["https://example.com.", "example.com", "refused foreign-id"],
    ["https://example.com", "login.example.com", "refused foreign-id"],
    ["https://blog.example.com", "login.example.com", "refused foreign-id"],
    ["http://10.0.0.1", "0.0.1", "refused foreign-id"],
    ["https://evil.com", "com", "refused public-suffix"],
    ["https://evil.co.uk", "co.uk", "refused public-suffix"],
    ["https://evil.github.io", "github.io", "refused public-suffix"],
    ["https://evil.s3.amazonaws.com", "amazonaws.com", "refused public-suffix"],
    ["https://example.com", "Example.com", "refused malformed-id"],
    ["https://example.com", "example.com:443", "refused malformed-id"],
    ["https://example.com", "example.com\n", "refused malformed-id"],
    ["https://example.com", "https://example.com", "refused malformed-id"],
    ["https://evil.test", "evil.test@example.com", "refused malformed-id"],
    ["http://192.168.1.1", "device:0123", "refused malformed-id"],
    ["http://192.168.1.1", `${DEVICE}0`, "refused malformed-id"],
  ])("%s with the id %j: %s", (origin, id, expected) => {
    expect(verdict(privateAccess(origin, id, NOTHING))).toBe(expected);
  });
});

describe("private sign-in, with what the vault knows", () => {
  test.each([
    ["http://a.test", "a.test", { paired: ["http://a.test"] }, "allowed"],
    ["http://a.test:81", "a.test", { paired: ["http://a.test"] }, "pairing plain-http"],
    ["http://a.test", "a.test", { saved: ["http://a.test"] }, "pairing plain-http"],
    ["http://10.0.0.2", DEVICE, { paired: ["http://10.0.0.1"] }, "pairing device"],
    ["https://evil.test", "a.test", { paired: ["https://evil.test"] }, "refused foreign-id"],
    ["http://a.test", "a.test", { saved: ["https://a.test"] }, "refused https-only"],
    ["http://x.a.test", "a.test", { paired: ["https://y.a.test"] }, "refused https-only"],
    ["http://10.0.0.1", DEVICE, { paired: ["https://10.0.0.1"] }, "refused https-only"],
    [
      "http://a.test",
      "a.test",
      { paired: ["http://a.test"], saved: ["https://a.test"] },
      "refused https-only",
    ],
    ["http://a.test", "a.test", { saved: ["https://evil.test"] }, "pairing plain-http"],
    ["https://a.test:8443", "a.test", { saved: ["https://a.test"] }, "pairing other-port"],
  ])("%s with the id %s, known as %j: %s", (origin, id, known, expected) => {
    expect(verdict(privateAccess(origin, id, { ...NOTHING, ...known }))).toBe(expected);
  });

  test("the question lists each other origin once, and says when it could not check", () => {
    const known = { paired: ["http://10.0.0.1"], saved: ["http://10.0.0.1", "http://10.0.0.2"] };
    expect(privateAccess("http://10.0.0.2", DEVICE, { ...NOTHING, ...known })).toMatchObject({
      knownAt: ["http://10.0.0.1"],
    });
    const locked = privateAccess("http://10.0.0.2", DEVICE, { ...NOTHING, locked: true });
    expect(locked).toMatchObject({ knownAt: [], locked: true });
  });
});

const OWN = "chrome-extension://clipaha";
const tab = { id: 7, url: "https://top.test/page", incognito: false };

describe("senders", () => {
  test.each([
    [{ origin: OWN, url: `${OWN}/ui/popup.html` }, true],
    [{ origin: OWN, url: `${OWN}/ui/options.html`, tab }, true],
    [{ origin: OWN, url: `${OWN}/offscreen.html` }, false],
    [{ origin: "https://a.test", url: `${OWN}/ui/popup.html`, tab }, false],
    [{ origin: "null", url: `${OWN}/ui/popup.html` }, false],
    [{ origin: `${OWN}x`, url: `${OWN}x/ui/popup.html` }, false],
    [{}, false],
  ])("%j is one of the extension's pages: %s", (sender, expected) => {
    expect(isOwnPage(sender, OWN)).toBe(expected);
  });

  test.each([
    [{ origin: "https://a.test", url: "https://b.test/", frameId: 3, tab }, "https://a.test"],
    [{ origin: "null", url: "https://a.test/", frameId: 3, tab }, undefined],
    [{ url: "https://a.test/", frameId: 0, tab }, undefined],
    [{ origin: "file://", frameId: 0, tab }, undefined],
    [{ origin: OWN, frameId: 0, tab }, undefined],
    [{ origin: "https://a.test", frameId: 0 }, undefined],
    [{ origin: "https://a.test", frameId: 5, tab, documentLifecycle: "prerender" }, undefined],
  ])("%j speaks for the origin %s", (sender, expected) => {
    expect(frameOf(sender)?.origin).toBe(expected);
  });
});

const frame = { tabId: 7, frameId: 0, origin: "https://a.test", container: "", private: false };

test.each([
  [{ topOrigin: "https://www.example.co.uk:8443" }, "https://example.co.uk"],
  [{ topOrigin: "http://example.co.uk" }, "http://example.co.uk"],
  [{ topOrigin: "https://ann.github.io" }, "https://ann.github.io"],
  [{ topOrigin: "http://10.0.0.1:81" }, "http://10.0.0.1"],
  [{ topOrigin: null }, undefined],
  [{ topOrigin: "https://a.test", private: true }, undefined],
])("a frame with %j uses the cache of the site %s", (changes, expected) => {
  expect(cacheScope({ ...frame, ...changes })?.topLevelSite).toBe(expected);
});

const target = {
  ...{ tabId: 7, frameId: 0, origin: "https://a.test", document: "d", form: 0 },
  ...{ id: "a.test", level: "high", text: "standard", previousLevels: [], aliases: [] },
};

test.each([
  [{}, {}, null],
  [{ origin: "https://a.test:8443" }, {}, "changed"],
  [{ origin: "https://evil.test" }, { origin: "https://a.test" }, "changed"],
  [{}, { document: "next" }, "changed"],
  [{}, { form: 1 }, "changed"],
  [{}, { id: "b.test" }, "changed"],
  [{}, { level: "low" }, "changed"],
  [{}, { text: "exact" }, "changed"],
  [{}, { previousLevels: ["low"] }, "changed"],
  [{}, { proof: "challenge" }, "changed"],
  [{}, { aliases: ["bob"] }, "changed"],
  [{}, { fillable: false }, "no-current-password"],
  [{}, { sameOriginAction: false }, "cross-origin-action"],
])("release to a frame with %j and a form with %j: %s", (inFrame, inForm, expected) => {
  const form = { ...target, fillable: true, sameOriginAction: true, ...inForm };
  expect(releaseFault(target, { ...frame, ...inFrame }, form)).toBe(expected);
});

test.each([
  [{}, true],
  [{ origin: "http://a.test" }, false],
  [{ origin: "https://a.test:8443" }, false],
  [{ origin: "https://x.a.test" }, false],
  [{ id: "a.test/staff" }, false],
  [{ text: "exact" }, false],
])("an account that differs from the form by %j belongs to it: %s", (changes, expected) => {
  expect(belongsTo({ ...target, username: "ann", ...changes }, target)).toBe(expected);
});

const ann = { username: "ann", status: "ready" };
const bob = { username: "bob", status: "ready" };

test.each([
  [{ accounts: [ann] }, "", "ann"],
  [{ accounts: [ann, bob] }, "bob", "bob"],
  [{ accounts: [ann, bob] }, "", null],
  [{ accounts: [ann] }, "bob", null],
  [{ accounts: [] }, "", null],
  [{ accounts: [{ ...ann, status: "level-raised" }] }, "", null],
  [{ accounts: [{ ...ann, note: "outdated" }] }, "", null],
  [{ accounts: [{ ...ann, note: "outdated" }, bob] }, "", null],
  [{ accounts: [ann], target: { aliases: ["bob"] } }, "", null],
  [{ accounts: [ann], purpose: "change" }, "", null],
  [{ accounts: [ann], framed: true }, "ann", null],
  [{ accounts: [ann], obstacle: "cross-origin-action" }, "", null],
])("the shortcut on a form with %j and %j typed signs in as %s", (form, typed, expected) => {
  expect(
    shortcutChoice({ framed: false, obstacle: null, target, ...form }, typed)?.username ?? null,
  ).toBe(expected);
});
