// The releases that today's code must work beside.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { output } from "./packages.ts";
import { scratch } from "./processes.ts";

export const RELEASES_FOLDER = join(ROOT, "tests/fixtures/releases");

/** Their version numbers. */
export const RELEASES = readdirSync(RELEASES_FOLDER);

/** Resolves to a new folder with the release's `page`, `chrome`, `firefox` and `host` in it. */
export async function unpackRelease(version: string): Promise<string> {
  const folder = scratch();
  const archive = join(RELEASES_FOLDER, version, "builds.tar.xz");
  await output(folder, PYTHON, "-m", "tarfile", "--extract", archive);
  return folder;
}
