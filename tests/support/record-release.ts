// npx tsx tests/support/record-release.ts [CHECKOUT]
// Adds a built checkout, by default this one, to tests/fixtures/releases. Run it at each release.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { searchPath } from "../../scripts/programs.ts";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { output } from "./packages.ts";
import { scratch } from "./processes.ts";
import { PUBLIC_PARTS, type PublicNames } from "./public-names.ts";
import { RELEASES_FOLDER } from "./releases.ts";

process.env.PATH = searchPath();
const checkout = resolve(process.argv[2] ?? ROOT);
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8")) as {
  version: string;
};

const names: Record<string, PublicNames> = {};
for (const [part, read] of Object.entries(PUBLIC_PARTS)) {
  names[part] = await read(checkout, "--recording");
}

const builds = scratch();
const copy = (from: string, to: string) =>
  cpSync(join(checkout, from), join(builds, to), {
    recursive: true,
    filter: (path) => !path.includes("__pycache__"),
  });
for (const name of readdirSync(join(checkout, "dist"))) {
  if (name.startsWith("clipaha")) copy(`dist/${name}`, `page/${name}`);
}
copy("dist/chrome", "chrome");
copy("dist/firefox", "firefox");
copy("native-host/clipaha_host", "host/clipaha_host");

// This throws if the version is there already: what was released never changes.
const target = join(RELEASES_FOLDER, version);
mkdirSync(target);
writeFileSync(join(target, "public-names.json"), `${JSON.stringify(names, null, 1)}\n`);
const archive = join(target, "builds.tar.xz");
await output(builds, PYTHON, "-m", "tarfile", "--create", archive, ...readdirSync(builds));
rmSync(builds, { recursive: true });
console.log(`Recorded ${target}`);
