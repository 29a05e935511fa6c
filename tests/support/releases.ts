// The releases that today's code must work beside. tests/support/record-release.ts adds one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { output } from "./packages.ts";
import { scratch } from "./processes.ts";
import type { PublicNames } from "./public-names.ts";

export const RELEASES_FOLDER = join(ROOT, "tests/fixtures/releases");

/** Their version numbers. */
export const RELEASES = readdirSync(RELEASES_FOLDER);

export function releasedNames(version: string): Record<string, PublicNames> {
  const text = readFileSync(join(RELEASES_FOLDER, version, "public-names.json"), "utf8");
  return JSON.parse(text) as Record<string, PublicNames>;
}

/** Resolves to a new folder with the release's `page`, `chrome`, `firefox` and `host` in it. */
export async function unpackRelease(version: string): Promise<string> {
  const folder = scratch();
  const archive = join(RELEASES_FOLDER, version, "builds.tar.xz");
  await output(folder, PYTHON, "-m", "tarfile", "--extract", archive);
  return folder;
}
