// The compiler proves that the pages' keys exist. This covers the other users, and unused keys.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../extension/vault/limits.ts";
import { ROOT } from "../../scripts/shell.js";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

function sources(folder) {
  const files = readdirSync(join(ROOT, folder), { recursive: true });
  return files
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => read(folder, file))
    .join("\n");
}

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const messages = JSON.parse(read("extension/_locales/en/messages.json"));
const code = sources("extension") + sources("lib/scheme") + read("lib/password-strength.ts");
const inManifest = captures(read("manifest.json"), /__MSG_(\w+)__/g);

test("every key that the manifest, the content script and the toolbar use exists", () => {
  const used = [
    ...inManifest,
    ...captures(code, /getMessage\("(\w+)"/g),
    ...captures(code, /"(badge[A-Z]\w+)"/g),
  ];
  expect(used).toEqual(expect.arrayContaining(["extensionName", "fieldButton", "badgeForm"]));
  expect(used.filter((key) => !(key in messages))).toEqual([]);
});

test("no message is unused", () => {
  const literals = captures(code, /"([\w-]+)"/g).map((word) => word.replaceAll("-", "_"));
  const prefixes = captures(code, /`([a-z]+_)\$\{/g);
  const built = prefixes.flatMap((prefix) => literals.map((word) => prefix + word));
  const used = new Set([...inManifest, ...literals, ...built]);
  expect(Object.keys(messages).filter((key) => !used.has(key))).toEqual([]);
});

test("no two keys differ only in case, which browsers ignore", () => {
  const keys = Object.keys(messages).map((key) => key.toLowerCase());
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
});

test("a message with values tells translators what they are", () => {
  const bare = Object.entries(messages).filter(
    ([, entry]) => /\$\d/.test(entry.message) && !entry.description,
  );
  expect(bare).toEqual([]);
});

test("no refusal, question or error speaks of an id, a level or the vault", () => {
  const shownInPopup = /^(error|invalid|refused|confirm|level|unreadable|rejected|pairing)_/;
  const jargon = Object.entries(messages).filter(
    ([key, { message }]) => shownInPopup.test(key) && /\b(id|level|vault)\b/i.test(message),
  );
  expect(jargon).toEqual([]);
});

test("the pages hold no words of their own", () => {
  for (const page of ["popup", "options", "welcome"]) {
    expect(
      read(`extension/ui/${page}.html`)
        .replace(/<[^>]*>/g, "")
        .trim(),
    ).toBe("");
  }
});

const languages = readdirSync(join(ROOT, "extension/_locales"));

test("the extension speaks at least five languages", () => {
  expect(languages).toEqual(expect.arrayContaining(["de", "en", "es", "fr", "ja"]));
});

test.each(languages)("%s has the English keys, each with the same placeholders", (language) => {
  const translated = JSON.parse(read("extension/_locales", language, "messages.json"));
  const placeholders = (all) =>
    Object.fromEntries(
      Object.entries(all).map(([key, { message }]) => [key, captures(message, /(\$.?)/g).sort()]),
    );
  expect(placeholders(translated)).toEqual(placeholders(messages));
  expect(Object.keys(translated).filter((key) => !translated[key].message.trim())).toEqual([]);
  expect(translated.language.message).toBe(language);
  // The Chrome Web Store refuses a longer one.
  expect(translated.extensionDescription.message.length).toBeLessThanOrEqual(132);
});

test.each(languages)("%s gives no limit of the vault's that is out of date", (language) => {
  const translated = JSON.parse(read("extension/_locales", language, "messages.json"));
  const numberIn = (key) => translated[key].message.replace(/\$\d|\D/g, "");
  expect(numberIn("error_file_too_large")).toBe("");
  expect(numberIn("error_short_passphrase")).toBe(`${LIMITS.passphraseMinLength}`);
  expect(numberIn("error_long_passphrase")).toBe(`${LIMITS.passphraseBytes}`);
});
