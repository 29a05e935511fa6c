import fc from "fast-check";
import { readCredential, writeCredential } from "../../lib/scheme/credential.ts";
import { argon2Params, canonicalInput, canonicalUsername } from "../../lib/scheme/index.ts";
import { writeRecord } from "../../lib/server/records.ts";
import { vectors } from "../support/vectors.ts";

const valid = { id: "example.com", username: "ann", password: "pw" };
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const refusal = (field) =>
  expect.objectContaining({ code: "invalid-input", field, message: expect.stringMatching(field) });

test.each(vectors.hashes)("salt of $username at $id, $text", (vector) => {
  const input = canonicalInput(vector);
  expect(input.username).toBe(vector.canonical_username);
  expect(hex(argon2Params(input).salt)).toBe(vector.salt);
});

test.each(vectors.credentials)("credential and record $#", ({ credential, ...vector }) => {
  expect(writeCredential(vector)).toBe(credential);
  const { name, hash, aliases, level, previous, plaintext } = readCredential(credential);
  expect([Object.fromEntries(previous), plaintext]).toEqual([
    vector.previous ?? {},
    vector.plaintext,
  ]);
  const salt = Buffer.from(vector.salt, "hex");
  expect(writeRecord([[name, hash], ...aliases], level, salt)).toBe(vector.record);
});

test("a plaintext that no server would read is not written", () => {
  const parts = { ...vectors.credentials[0], plaintext: "e\u0301".repeat(2048) };
  expect(() => writeCredential(parts)).toThrow(refusal("password"));
});

test.each(["username", "password"])("a long run of marks in a %s is refused by name", (field) => {
  const marks = "\u0344".repeat(1024) + "\u0f73".repeat(1024);
  expect(() => canonicalInput({ ...valid, [field]: marks })).toThrow(
    /more than 32 combining marks/,
  );
});

test.each(vectors.usernames)("$typed is $canonical", ({ typed, canonical }) => {
  expect(canonicalUsername(typed)).toBe(canonical);
});

test.each(vectors.refused_usernames)("the username %j is refused", (typed) => {
  expect(() => canonicalUsername(typed)).toThrow(refusal("username"));
});

test("the defaults are medium and standard", () => {
  expect(canonicalInput(valid)).toEqual({ ...valid, level: "medium", text: "standard" });
});

test("a password is composed but never trimmed, and exact text is left alone", () => {
  const typed = { ...valid, username: " Ann\n", password: " e\u0301\n" };
  expect(canonicalInput(typed).password).toBe(" \u00e9\n");
  expect(canonicalInput({ ...typed, text: "exact" })).toMatchObject(typed);
});

describe.each([
  ["id", 255],
  ["username", 1024],
  ["password", 4096],
])("the %s", (field, limit) => {
  test.each(["standard", "exact"])(`may have ${limit} bytes and no more, as %s text`, (text) => {
    const full = "é" + "a".repeat(limit - 2);
    expect(canonicalInput({ ...valid, text, [field]: full })[field]).toBe(full);
    expect(() => canonicalInput({ ...valid, text, [field]: full + "a" })).toThrow(refusal(field));
  });

  test.each([undefined, null, 5, "", "a\ud800", "\udc00a"])("cannot be %j", (value) => {
    for (const text of ["standard", "exact"]) {
      expect(() => canonicalInput({ ...valid, text, [field]: value })).toThrow(refusal(field));
    }
  });

  test("is refused unread when it is megabytes of combining marks", () => {
    const marks = "a" + "\u0301\u0316".repeat(2_000_000);
    expect(() => canonicalInput({ ...valid, [field]: marks })).toThrow(refusal(field));
  });
});

test("limits apply to the canonical text", () => {
  expect(canonicalUsername(`  ${"\uff21".repeat(1024)}  `)).toBe("a".repeat(1024));
  expect(canonicalInput({ ...valid, password: "e\u0301".repeat(2048) }).password).toHaveLength(
    2048,
  );
});

test.each([
  ["level", "Medium"],
  ["level", "toString"],
  ["level", null],
  ["text", "raw"],
])("the %s cannot be %j", (field, value) => {
  expect(() => canonicalInput({ ...valid, [field]: value })).toThrow(refusal(field));
});

test("a canonical username is its own canonical form", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (typed) => {
      let once;
      try {
        once = canonicalUsername(typed);
      } catch {
        fc.pre(false);
      }
      expect(canonicalUsername(once)).toBe(once);
    }),
  );
});
