// npm run archives [-- DIR]: writes what the extension stores take to release/. It needs no Python,
// because a store's reviewer runs it from the source archive.
import { zipSync } from "fflate";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { filesUnder } from "./files.ts";
import { ROOT } from "./shell.js";

const SOURCE_FOLDERS = ["extension", "lib", "scripts"];
const SOURCE_FILES = [
  ".npmrc",
  "LICENSE",
  "manifest.json",
  "package-lock.json",
  "package.json",
  "rollup.config.js",
  "tsconfig.json",
];

const [chosen] = process.argv.slice(2);
export const RELEASE_FOLDER = chosen
  ? resolve(process.env.INIT_CWD ?? ".", chosen)
  : join(ROOT, "release");

const read = (...path: string[]) => readFileSync(join(ROOT, ...path));
const { version } = JSON.parse(read("manifest.json").toString()) as { version: string };

function writeArchive(name: string, files: Record<string, Uint8Array>): void {
  // A zip file holds local times, so a fixed local time gives the same bytes everywhere.
  const archive = zipSync(files, { level: 9, mtime: new Date(2020, 0, 1) });
  writeFileSync(join(RELEASE_FOLDER, `clipaha-${name}-${version}.zip`), archive);
}

mkdirSync(RELEASE_FOLDER, { recursive: true });

for (const browser of ["chrome", "firefox"]) {
  const folder = join("dist", browser);
  const manifest = JSON.parse(read(folder, "manifest.json").toString()) as { key?: string };
  // The Chrome Web Store gives an item its own key, and refuses an archive that brings one.
  delete manifest.key;
  writeArchive(browser, {
    ...Object.fromEntries(filesUnder(folder).map((name) => [name, read(folder, name)])),
    "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)),
    "clipaha-licenses.txt": read("dist/clipaha-licenses.txt"),
  });
}

const sources = SOURCE_FOLDERS.flatMap((folder) =>
  filesUnder(folder).map((name) => `${folder}/${name}`),
).filter((path) => !path.endsWith(".generated.js"));
writeArchive("source", {
  "README.md": read("extension/README.md"),
  ...Object.fromEntries([...SOURCE_FILES, ...sources].map((path) => [path, read(path)])),
});
