// Keeps each claim of docs/security.md tied to its code and a test. mutations.slow.test.js takes
// each guard out.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { GUARDS } from "./guards.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("every claim has a guard, and every guard a claim", () => {
  const claims = [...read("docs/security.md").matchAll(/^- \*\*([A-Z]\d+)\*\* /gm)];
  expect([...new Set(GUARDS.map(({ claim }) => claim))]).toEqual(claims.map(([, name]) => name));
});

test.each(GUARDS)("$claim: its test exists", ({ test: [file, title] }) => {
  expect(title.split(" … ").filter((part) => !read(file).includes(part))).toEqual([]);
});

test.each(GUARDS)("$claim: its guard stands once in $file", ({ file, remove }) => {
  expect(Object.keys(remove).filter((text) => read(file).split(text).length !== 2)).toEqual([]);
});
