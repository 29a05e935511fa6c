// npm run package [-- DIR]: writes the store archives, the npm tarball and the wheels to release/.
import { zipSync } from "fflate";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { filesUnder } from "./files.ts";
import { PYTHON, ROOT, run } from "./shell.js";

const [chosen] = process.argv.slice(2);
const target = chosen ? resolve(process.env.INIT_CWD ?? ".", chosen) : join(ROOT, "release");
mkdirSync(target, { recursive: true });

for (const browser of ["chrome", "firefox"]) {
  const folder = join("dist", browser);
  const read = (name: string) => readFileSync(join(ROOT, folder, name));
  const manifest = JSON.parse(read("manifest.json").toString()) as {
    key?: string;
    version: string;
  };
  // The Chrome Web Store gives an item its own key, and refuses an archive that brings one.
  delete manifest.key;
  const files = {
    ...Object.fromEntries(filesUnder(folder).map((name) => [name, read(name)])),
    "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)),
    "clipaha-licenses.txt": readFileSync(join(ROOT, "dist/clipaha-licenses.txt")),
  };
  // A zip file holds local times, so a fixed local time gives the same bytes everywhere.
  const archive = zipSync(files, { level: 9, mtime: new Date(2020, 0, 1) });
  writeFileSync(join(target, `clipaha-${browser}-${manifest.version}.zip`), archive);
}

run("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", target]);
for (const distribution of ["server-demo", "native-host"]) {
  const cwd = join(ROOT, distribution);
  run(PYTHON, ["-m", "hatchling", "build", "--target=wheel", "--directory", target], { cwd });
}
console.log(`The packages are in ${target}`);
