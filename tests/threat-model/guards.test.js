// Keeps docs/security.md, guards.js and the code in step. mutations.slow.test.js runs the guards.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { GUARDS } from "./guards.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("every claim has a guard, and every guard a claim", () => {
  const claims = [...read("docs/security.md").matchAll(/^- \*\*([A-Z]\d+)\*\* /gm)];
  expect([...new Set(GUARDS.map(({ claim }) => claim))]).toEqual(claims.map(([, name]) => name));
});

test.each(GUARDS)("$claim: $file holds the guard once, and its test exists", (guard) => {
  const source = read(guard.file);
  const ambiguous = Object.keys(guard.remove).filter((text) => source.split(text).length !== 2);
  expect(ambiguous).toEqual([]);
  const [file, title] = guard.test;
  expect(title.split(" … ").filter((part) => !read(file).includes(part))).toEqual([]);
});
