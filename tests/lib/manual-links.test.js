// Every relative link in the repository's Markdown leads to a file, and to a heading if it names one.
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { checkoutFiles } from "../support/packages.ts";

const FILES = await checkoutFiles();
const PAGES = FILES.filter((path) => path.endsWith(".md"));

const proseOf = (page) => readFileSync(`${ROOT}/${page}`, "utf8").replace(/^ *```.*?^ *```/gms, "");

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const repeats = slugs.slice(0, at).filter((earlier) => earlier === slug).length;
    return repeats ? `${slug}-${repeats}` : slug;
  });
}

function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? posix.join(posix.dirname(page), path).replace(/\/$/, "") : page;
  if (anchor) return PAGES.includes(target) && anchorsOf(target).includes(anchor);
  return FILES.some((file) => file === target || file.startsWith(`${target}/`));
}

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);

test.each(PAGES)("the links of %s resolve", (page) => {
  expect(linksOf(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test("a missing file or heading is noticed", () => {
  const links = ["../README.md#limits", "../examples", "../README.md#limit", "../example"];
  expect(links.map((link) => resolves("docs/gate.md", link))).toEqual([true, true, false, false]);
});

test("the README links every page of the manual", () => {
  const linked = linksOf("README.md").map((link) => link.split("#")[0]);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});
