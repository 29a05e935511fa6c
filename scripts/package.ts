// npm run package [-- DIR]: writes the store archives, the npm tarball and the wheels to release/.
import { join } from "node:path";
import { RELEASE_FOLDER } from "./archives.ts";
import { PYTHON, ROOT, run } from "./shell.js";

run("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", RELEASE_FOLDER]);
for (const distribution of ["server-demo", "native-host"]) {
  const build = ["-m", "hatchling", "build", "--target=wheel", "--directory", RELEASE_FOLDER];
  run(PYTHON, build, { cwd: join(ROOT, distribution) });
}
console.log(`The packages are in ${RELEASE_FOLDER}`);
