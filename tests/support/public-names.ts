// What a built checkout offers to other programs, as lines of text that two releases can compare.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { BROWSERS, launch } from "./browsers.ts";
import { output } from "./packages.ts";
import { serve } from "./serve.ts";

export interface PublicNames {
  /** Each line is one thing that a program may rely on. */
  offers: string[];
  /** Each line is an argument that a program must give, written as `CALLEE(ARGUMENT)`. */
  demands: string[];
}

/** Prints the exports of the module that is named, and those of its types. */
const LIST_EXPORTS = `
  import ts from "typescript";
  const [, types, ...modules] = process.argv;
  const program = ts.createProgram([types], { noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const typed = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(types)));
  for (const { name } of typed) console.log("the types export", name);
  for (const file of modules) {
    for (const name in await import(file)) console.log(file.split("/").pop(), "exports", name);
  }`;

async function npmPackage(checkout: string): Promise<PublicNames> {
  const dist = join(checkout, "dist");
  const { exports, scripts } = JSON.parse(
    readFileSync(join(checkout, "package.json"), "utf8"),
  ) as Record<"exports" | "scripts", object>;
  const files = ["types/index.d.ts", "lib/index.js", "lib/node.js"].map((file) => join(dist, file));
  const listed = await output(ROOT, "node", "--input-type=module", "-e", LIST_EXPORTS, ...files);
  const offers = [
    ...listed.trim().split("\n"),
    ...Object.keys(exports).map((path) => `import ${path}`),
    ...Object.keys(scripts).map((name) => `npm run ${name}`),
    ...readdirSync(dist).flatMap((name) => (name.startsWith("clipaha") ? `dist/${name}` : [])),
  ];
  return { offers, demands: [] };
}

async function pageGlobals(checkout: string): Promise<PublicNames> {
  const page = `<script src="/clipaha.js"></script><script src="/clipaha-compat.js"></script>`;
  const site = await serve({ "/": page }, { folder: join(checkout, "dist") });
  const browser = await launch(BROWSERS[0] ?? "chromium");
  try {
    const tab = await browser.newPage();
    await tab.goto(site.url());
    const offers = (await tab.evaluate(`[
      ...Object.keys(self).filter((name) => /^clipaha/i.test(name)),
      ...Object.keys(Clipaha).map((name) => "Clipaha." + name),
    ]`)) as string[];
    return { offers, demands: [] };
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}

function inPython(part: string) {
  return async (checkout: string, ...flags: string[]): Promise<PublicNames> => {
    const args = ["-B", join(ROOT, "tests/packages/public_names.py"), checkout, part, ...flags];
    const printed = await output(checkout, join(checkout, ".venv/bin/python"), ...args);
    return JSON.parse(printed) as PublicNames;
  };
}

export const PUBLIC_PARTS: Record<string, ReturnType<typeof inPython>> = {
  "npm package": npmPackage,
  "page globals": pageGlobals,
  "Python names": inPython("Python names"),
  flags: inPython("flags"),
  "demo routes": inPython("demo routes"),
  "device routes": inPython("device routes"),
};
