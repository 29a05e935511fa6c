import { hashFor, refusalOf, staysWithin } from "../../extension/decision.ts";

const chosen = { document: "d", form: 0, id: "a.test", level: "high", text: "standard" };
const fill = { ...chosen, username: "ann", hash: "at high", previous: { low: "at low" } };

test.each([
  ["https://a.test/login?x", "https://a.test", true],
  ["javascript:throw 0", "https://a.test", true],
  ["http://a.test/", "https://a.test", false],
  ["https://a.test:8443/", "https://a.test", false],
  ["https://x.a.test/", "https://a.test", false],
  ["https://a.test@b.test/", "https://a.test", false],
  ["mailto:ann@a.test", "https://a.test", false],
  ["http://[", "https://a.test", false],
  ["data:,", "null", false],
])("an action %s stays within %s: %s", (action, origin, expected) => {
  expect(staysWithin(action, origin)).toBe(expected);
});

test.each([
  [{}, undefined],
  [{ document: "e" }, "changed"],
  [{ form: 1 }, "changed"],
  [{ id: "b.test" }, "changed"],
  [{ level: "low" }, "changed"],
  [{ text: "exact" }, "changed"],
  [{ proof: "challenge" }, "changed"],
  [{ fixedUsername: true, username: " ANN" }, undefined],
  [{ fixedUsername: true, username: "bob" }, "changed"],
  [{ fixedUsername: true, username: "\0" }, "changed"],
  [{ fillable: false }, "changed"],
  [{ sameOriginAction: false }, "cross-origin-action"],
])("a form that differs by %j is refused as %s", (change, expected) => {
  const now = { ...chosen, fillable: true, sameOriginAction: true, ...change };
  expect(refusalOf(fill, now)).toBe(expected);
});

test.each([
  [{ newHash: "new" }, { newPassword: true }, undefined],
  [{ newHash: "new" }, { fillable: true }, "changed"],
  [{ hash: "old", newHash: "new" }, { fillable: true, newPassword: true }, undefined],
  [{ hash: "old", newHash: "new" }, { newPassword: true }, "changed"],
  [{}, { usernameOnly: true }, undefined],
  [{}, { fillable: true }, "changed"],
])("a fill of %j into a form with %j is refused as %s", (hashes, inputs, expected) => {
  const now = { ...chosen, sameOriginAction: true, ...inputs };
  expect(refusalOf({ ...chosen, username: "ann", ...hashes }, now)).toBe(expected);
});

test("an alias gets the hash of the password that lasts, and only if the fill lists it", () => {
  const aliases = [{ username: "ann@a.test", hash: "alias" }];
  const identity = { ...chosen, username: "ann@a.test" };
  const answers = (held, asked) => [false, true].map((isNew) => hashFor(held, asked, isNew));
  expect(answers({ ...fill, aliases }, identity)).toEqual(["alias", undefined]);
  expect(answers({ ...fill, aliases, newHash: "new" }, identity)).toEqual([undefined, "alias"]);
  for (const other of [{ username: "admin" }, { level: "low" }, { id: "b.test" }]) {
    expect(answers({ ...fill, aliases }, { ...identity, ...other })).toEqual([
      undefined,
      undefined,
    ]);
  }
});

test("a new password's hash is given only as that, and only at the form's level", () => {
  const change = { ...fill, newHash: "new" };
  const identity = { ...chosen, username: "ann" };
  expect(hashFor(change, identity, true)).toBe("new");
  expect(hashFor(change, identity)).toBe("at high");
  expect(hashFor(change, { ...identity, level: "low" }, true)).toBeUndefined();
  expect(hashFor(fill, identity, true)).toBeUndefined();
});

test("a form that is gone is refused", () => {
  expect(refusalOf(fill, null)).toBe("changed");
});

test.each([
  [{}, "at high"],
  [{ level: "low" }, "at low"],
  [{ level: "medium" }, undefined],
  [{ id: "b.test" }, undefined],
  [{ username: "bob" }, undefined],
  [{ text: "exact" }, undefined],
])("a login that differs by %j gets %s", (change, expected) => {
  expect(hashFor(fill, { ...chosen, username: "ann", ...change })).toBe(expected);
});
