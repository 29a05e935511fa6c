// Runs the code of docs/sites.md as it stands there, but at the quickest level.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { fillForm, signedInAs, submitForm } from "../support/demo.ts";
import { scratch, start, until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { vectors } from "../support/vectors.ts";

const GUIDE = readFileSync(join(ROOT, "docs/sites.md"), "utf8").replaceAll('"medium"', '"low"');
const ALICE = vectors.hashes[0];

function codeBlock(language, containing = "") {
  const blocks = [...GUIDE.matchAll(/^```(\w+)\n(.*?)^```/gms)];
  return blocks.find(([, tag, code]) => tag === language && code.includes(containing))[2];
}

function applyDiff(diff, folder) {
  for (const section of diff.split(/^--- /m).slice(1)) {
    const [name, ...hunks] = section.split(/^@@.*\n/m);
    const file = join(folder, name.trim());
    let source = readFileSync(file, "utf8");
    for (const hunk of hunks) {
      const before = hunk.replace(/^\+.*\n|^[- ]/gm, "");
      expect(source.split(before)).toHaveLength(2);
      source = source.replace(before, hunk.replace(/^-.*\n|^[+ ]/gm, ""));
    }
    writeFileSync(file, source);
  }
}

async function runFlask(cwd) {
  const ready = /http:\/\/127\.0\.0\.1:\d+/;
  const server = await start(PYTHON, ["-m", "flask", "run", "--port=0"], { ready, cwd });
  return { url: server.match[0], stop: server.stop };
}

describeBrowsers("the guide for sites", (name) => {
  let browser, page, site;

  beforeAll(async () => {
    browser = await launch(name);
    page = await browser.newPage();
    page.setDefaultTimeout(100_000);
  });
  afterEach(() => site?.stop());
  afterAll(() => browser?.close());

  test("its diff moves a WTForms and Flask-Login site, and its old user, to Clipaha", async () => {
    const folder = scratch();
    cpSync(join(ROOT, "tests/fixtures/server/plain-site"), folder, { recursive: true });
    expect(codeBlock("diff").match(/^\+/gm).length).toBeLessThanOrEqual(11);
    applyDiff(codeBlock("diff"), folder);
    site = await runFlask(folder);
    const record = () => page.$eval("#record", (element) => element.textContent);

    await page.goto(`${site.url}/register`);
    await submitForm(page, { username: "Alice", newPassword: ALICE.password });
    await submitForm(page, { username: "ann", password: ALICE.password });
    expect(await signedInAs(page)).toBeNull();
    await submitForm(page, { username: "alice", password: ALICE.password });
    expect(await record()).toBe(`clipaha1$low$${ALICE.verifier}`);

    await page.goto(`${site.url}/login`);
    await submitForm(page, { username: "Ann", password: "her password from before" });
    expect(await signedInAs(page)).toBe("ann");
    expect(await record()).toMatch(/^clipaha1\$low\$/);
  }, 300_000);

  test("its React form signs in to its JSON view", async () => {
    const folder = scratch();
    const render = `import { createRoot } from "react-dom/client";
      createRoot(document.querySelector("main")).render(<SignIn />);`;
    buildSync({
      stdin: { contents: codeBlock("jsx") + render, loader: "jsx", resolveDir: ROOT },
      outfile: join(folder, "static/main.js"),
      bundle: true,
      format: "esm",
      jsx: "automatic",
    });
    // Unlike Vite and webpack, esbuild does not bundle the workers that a module starts.
    buildSync({
      entryPoints: [join(ROOT, "dist/lib/worker.js")],
      outdir: join(folder, "static"),
      bundle: true,
      format: "esm",
    });
    writeFileSync(
      join(folder, "static/index.html"),
      `<main></main><script type="module" src="main.js"></script>`,
    );
    const app = [
      "import clipaha",
      "from flask import Flask, request, session",
      "app = Flask(__name__)",
      "app.secret_key = 'test'",
      `verifiers = {"alice": "${ALICE.verifier}"}`,
      codeBlock("python", "/session"),
    ];
    writeFileSync(join(folder, "app.py"), app.join("\n"));
    site = await runFlask(folder);

    await page.goto(`${site.url}/static/index.html`);
    await page.waitForSelector("form");
    const status = () => page.$eval("[role=status]", (element) => element.textContent);
    await page.type("[autocomplete=username]", "Alice ");
    await fillForm(page, { password: ALICE.password.slice(0, -1) });
    await page.click("button");
    expect(await until(status)).toBe("The name or password is wrong.");
    await page.focus("[type=password]");
    await page.keyboard.press("End");
    await page.keyboard.type(ALICE.password.at(-1));
    await page.click("button");
    await until(async () => (await status()) === "Signed in.");
  }, 300_000);
});
