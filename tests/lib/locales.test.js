import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const KEYS = [...read("lib/form/texts.ts").matchAll(/^ {2}\| "([a-z-]+)"/gm)].map(([, key]) => key);
const PLACEHOLDERS = {
  "form-unsupported": ["{field}"],
  "password-short": ["{length}"],
  "address-spelling": ["{address}"],
};
const LANGUAGES = readdirSync(join(ROOT, "lib/locales")).map((file) => file.replace(".ts", ""));

test("the languages are German, Spanish, French and Japanese, and clipaha.js holds none", () => {
  expect(LANGUAGES).toEqual(["de", "es", "fr", "ja"]);
  expect(read("dist/clipaha.js")).not.toContain("Abbrechen");
});

test.each(LANGUAGES)("%s has every key, with the placeholders of the English", async (language) => {
  const { default: texts } = await import(`clipaha/locales/${language}`);
  expect(Object.keys(texts)).toEqual(KEYS);
  for (const [key, text] of Object.entries(texts)) {
    expect([key, text.match(/{.*?}/g)]).toEqual([key, PLACEHOLDERS[key] ?? null]);
  }
  let given;
  new Function("Clipaha", read(`dist/clipaha-${language}.js`))({
    translate: (all) => (given = all),
  });
  expect(given).toEqual(texts);
});

test("every key that the source gives an error can be translated, and the manual lists it", () => {
  const sources = ["lib", "lib/form", "lib/proof", "extension/content"].flatMap((folder) =>
    readdirSync(join(ROOT, folder))
      .filter((file) => file.endsWith(".ts"))
      .map((file) => read(`${folder}/${file}`)),
  );
  const used = [...sources.join().matchAll(/(?:key: |translated\()"([a-z-]+)"/g)];
  expect(used.length).toBeGreaterThan(10);
  expect(KEYS).toEqual(expect.arrayContaining(used.map(([, key]) => key)));
  for (const key of KEYS) expect(read("docs/forms.md")).toContain(`\`${key}\``);
});
