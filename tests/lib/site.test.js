// `clipaha/server` as it is built, mostly by the table that the Python tests read too.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { jest } from "@jest/globals";
import { Site } from "../../dist/lib/server/index.js";
import { standIn } from "../../dist/lib/server/testing.js";
import { ROOT } from "../../scripts/shell.js";
import { startWorker } from "../support/examples.ts";
import { answerCase } from "../support/site-cases.js";
import { vectors } from "../support/vectors.ts";

const TEXT = readFileSync(join(ROOT, "tests/site-cases.json"), "utf8");
const { values } = JSON.parse(TEXT);
const TABLE = JSON.parse(TEXT, (_, value) => (value?.[0] === "@" ? values[value.slice(1)] : value));
const CASES = Object.entries(TABLE)
  .filter(([, cases]) => Array.isArray(cases))
  .flatMap(([section, cases]) => cases.map((each) => [section, each.title, each]));

const site = new Site({ id: "example.com" });
const { fields: FIELDS, record: RECORD } = await standIn(site, { username: "ann", password: "pw" });

let workerd, logged;
beforeAll(async () => (workerd = await startWorker(join(ROOT, "tests/support/site-cases.js"))));
beforeEach(() => {
  logged = [];
  jest.spyOn(console, "error").mockImplementation((line) => logged.push(line));
});
afterAll(() => workerd?.stop());

async function answerOnWorkerd(...question) {
  const request = { method: "POST", body: JSON.stringify(question) };
  return JSON.parse(await (await fetch(`http://127.0.0.1:${workerd.port}/`, request)).text());
}

describe.each([
  ["Node", answerCase],
  ["workerd", answerOnWorkerd],
])("on %s", (_, answer) => {
  test.each(CASES)("%s: %s", async (section, _, each) => {
    const { returns, error, says = "", legacy_calls: calls = [] } = each;
    const message = error && expect.stringContaining(says);
    const question = { ...each, site: { ...TABLE.defaults, ...each.site } };
    expect(await answer(section, question)).toEqual({ returns, error, message, calls });
  });

  test("names and verifiers are those of the vectors", async () => {
    for (const { typed, canonical } of vectors.usernames) {
      const { returns = null } = await answer("username", { site: TABLE.defaults, typed });
      expect(returns).toBe(canonical);
    }
    for (const { id, level, hash, verifier } of vectors.hashes) {
      const { returns } = await answer("new_record", { site: { id, level }, fields: { hash } });
      expect(returns).toBe(`clipaha1$${level}$${verifier}`);
    }
  });
});

test("fields may be a FormData, a URLSearchParams, a Map, or an object with a field named get", async () => {
  const form = new FormData();
  form.set("hash", FIELDS.hash);
  for (const fields of [form, new URLSearchParams(FIELDS), new Map(form), { ...FIELDS, get: "" }]) {
    expect(await site.check(fields, RECORD)).toBe(RECORD);
  }
  form.set("hash", new Blob([FIELDS.hash]));
  expect(await site.check(form, RECORD)).toBeNull();
  expect(await site.check(undefined, RECORD)).toBeNull();
});

test("a record may be a Buffer, and each has a salt of its own", async () => {
  expect(await site.check(FIELDS, Buffer.from(RECORD))).toBe(RECORD);
  expect(await site.check(FIELDS, Buffer.alloc(0))).toBeNull();
  expect(await site.newRecord(FIELDS)).not.toBe(await site.newRecord(FIELDS));
});

test("stored records open", async () => {
  const fixture = readFileSync(join(ROOT, "tests/fixtures/server/record-clipaha2.json"), "utf8");
  for (const { names, record } of JSON.parse(fixture).records) {
    expect(await site.check(vectors.credentials[0].credential, record, { names })).toBe(record);
  }
});

test("a faulty legacy function is logged without the password", async () => {
  const moving = { id: "example.com", legacy: true, decoy: "decoy" };
  for (const record of ["raises", "truthy"]) {
    await answerCase("check", { site: moving, fields: values["with pw"], record });
  }
  expect(logged).toEqual([
    "Clipaha: the legacy check threw RangeError.",
    "Clipaha: the legacy check returned a value of type string, not true or false.",
  ]);
});
