// Collects the licences of the libraries that the bundles contain, to ship beside them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./shell.js";

const BUNDLED = [
  "@noble/curves",
  "@noble/hashes",
  "argon2-browser",
  "idb",
  "p-limit",
  "tldts",
  "valibot",
  "webextension-polyfill",
  "yocto-queue",
];

const notices = BUNDLED.map((name) => {
  const folder = join(ROOT, "node_modules", name);
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `===== ${name} =====\n\n${readFileSync(join(folder, file), "utf8")}`;
});
writeFileSync(join(ROOT, "dist/clipaha-licenses.txt"), notices.join("\n"));
