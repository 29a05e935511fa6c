// What the browser tests of Django's sites share.
import { PYTHON } from "../../scripts/shell.js";
import { output } from "./packages.ts";
import { until } from "./processes.ts";

/** `variables` are written `NAME=value`. */
export function manage(folder, args, ...variables) {
  return output(folder, "env", ...variables, PYTHON, "manage.py", ...args);
}

const followed = new Set();

/** Opens the next link to `prefix` in the mail, which these sites print. */
export async function followLink(site, prefix) {
  const links = () => site.server.output().match(new RegExp(`http://\\S+${prefix}\\S+`, "g"));
  const link = await until(() => links()?.find((each) => !followed.has(each)));
  followed.add(link);
  await site.page.goto(link);
}
