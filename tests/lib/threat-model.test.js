import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";

const read = (path) => readFileSync(join(ROOT, "docs", path), "utf8");

const page = read("security.md");
const files = new Map([...page.matchAll(/^\[(.+)\]: (.+)$/gm)].map((match) => match.slice(1)));

/** A citation is a file's link, then Jest titles in quotation marks or pytest names as code. */
const citations = [...page.matchAll(/\[([\w-]+)\]((?:,? (?:“.+?”|`test_\w+`))+)/g)].flatMap(
  ([, file, names]) =>
    [...names.matchAll(/“(.+?)”|`(\w+)`/g)].map(([, title, name]) => ({
      file,
      source: title ? `"${title}"` : `def ${name}(`,
    })),
);

test("every test that docs/security.md cites is in the file that it names", () => {
  expect(citations).toHaveLength(page.match(/“|`test_/g).length);
  const missing = citations.filter(({ file, source }) => !read(files.get(file)).includes(source));
  expect(missing).toEqual([]);
});
