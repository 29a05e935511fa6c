import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/shell.js";
import { scratch } from "./processes.ts";

/** Runs a program in `cwd` and resolves to what it printed. Rejects if it fails. */
export async function output(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 26 });
  return stdout;
}

/** The path of the one file in `folder` whose name matches. */
export function fileIn(folder: string, pattern: RegExp): string {
  const name = readdirSync(folder).find((entry) => pattern.test(entry));
  if (!name) throw new Error(`No file in ${folder} matches ${pattern.source}`);
  return join(folder, name);
}

/** A new project outside the checkout, with `source` installed: by default, the packed library. */
export async function installedPackage(source?: string): Promise<string> {
  const project = scratch();
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  if (!source) await output(ROOT, "npm", "pack", "--ignore-scripts", "--pack-destination", project);
  const wanted = source ?? fileIn(project, /\.tgz$/);
  await output(project, "npm", "install", "--prefer-offline", "--no-audit", wanted);
  return project;
}

/** The checkout's files as they are now, without those that git ignores. */
export async function checkoutFiles(): Promise<string[]> {
  const listed = await output(ROOT, "git", "ls-files", "-z", "-co", "--exclude-standard");
  return listed.split("\0").filter((name) => name && existsSync(join(ROOT, name)));
}

/** A new repository of those files, with nothing built or installed. */
export async function freshRepository(): Promise<string> {
  const folder = scratch();
  for (const name of await checkoutFiles()) {
    cpSync(join(ROOT, name), join(folder, name), { verbatimSymlinks: true });
  }
  await output(folder, "git", "init", "--quiet");
  await output(folder, "git", "add", "--all");
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
  await output(folder, "git", ...author, "commit", "--no-gpg-sign", "--quiet", "--message=test");
  return folder;
}
