// What a store's reviewer does with the source archive.
import { unzipSync } from "fflate";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { fileIn, output } from "../support/packages.ts";
import { scratch } from "../support/processes.ts";

test("the source archive rebuilds every archive byte for byte", async () => {
  const [submitted, unpacked] = [scratch(), scratch()];
  await output(ROOT, join(ROOT, "node_modules/.bin/tsx"), "scripts/archives.ts", submitted);
  const source = new Uint8Array(readFileSync(fileIn(submitted, /source.*zip$/)));
  for (const [name, content] of Object.entries(unzipSync(source))) {
    mkdirSync(dirname(join(unpacked, name)), { recursive: true });
    writeFileSync(join(unpacked, name), content);
  }
  expect(readFileSync(join(unpacked, "README.md"), "utf8")).toContain("npm run archives");
  // In place of `npm ci`, which installs the same from the same lock file.
  symlinkSync(join(ROOT, "node_modules"), join(unpacked, "node_modules"));
  await output(unpacked, "npm", "run", "archives");

  for (const name of [/firefox.*zip$/, /chrome.*zip$/, /source.*zip$/]) {
    const rebuilt = readFileSync(fileIn(join(unpacked, "release"), name));
    expect(rebuilt.equals(readFileSync(fileIn(submitted, name)))).toBe(true);
  }
}, 600_000);
