// Collects the licences of the libraries that the bundles contain, to ship beside them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./shell.js";

const BUNDLED = [
  "@noble/curves",
  "@noble/hashes",
  "@zxcvbn-ts/dictionary-compression",
  "@zxcvbn-ts/language-common",
  // Its licence is also that of @zxcvbn-ts/core, whose package holds no such file.
  "@zxcvbn-ts/language-en",
  "argon2-browser",
  "fastest-levenshtein",
  "idb",
  "p-limit",
  "preact",
  "tldts",
  "valibot",
  "webextension-polyfill",
  "yocto-queue",
];

const notices = BUNDLED.map((name) => {
  const folder = join(ROOT, "node_modules", name);
  const files = readdirSync(folder).filter((entry) => /^(licen[cs]e|notice)/i.test(entry));
  if (files.length === 0) throw new Error(`${name} has no licence file`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8"));
  return `===== ${name} =====\n\n${texts.join("\n")}`;
});
const passwords = readFileSync(join(ROOT, "lib/common-passwords.license.txt"), "utf8");
notices.push(`===== Part of Django's list of common passwords =====\n\n${passwords}`);
writeFileSync(join(ROOT, "dist/clipaha-licenses.txt"), notices.join("\n"));
