// Applies the Flask diffs of docs/sites.md as they stand there, but at the quickest level.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { signedInAs, submitForm } from "../support/demo.ts";
import { output } from "../support/packages.ts";
import { scratch, start } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { vectors } from "../support/vectors.ts";

const GUIDE = readFileSync(join(ROOT, "docs/sites.md"), "utf8").replaceAll('"medium"', '"low"');
const ALICE = vectors.hashes[0];

function codeBlock(language, containing) {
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

function copyFixture(name) {
  const folder = scratch();
  cpSync(join(ROOT, "tests/fixtures/server", name), folder, { recursive: true });
  return folder;
}

async function runFlask(cwd, ...flags) {
  const ready = /http:\/\/127\.0\.0\.1:\d+/;
  const server = await start(PYTHON, ["-m", "flask", ...flags, "run", "--port=0"], { ready, cwd });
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

  const record = () => page.$eval("#record", (element) => element.textContent);

  test("its diff moves a WTForms and Flask-Login site, and its old user, to Clipaha", async () => {
    const folder = copyFixture("plain-site");
    const diff = codeBlock("diff", "ClipahaField");
    expect(diff.match(/^\+/gm).length).toBeLessThanOrEqual(11);
    applyDiff(diff, folder);
    site = await runFlask(folder);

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

  test("its diff converts an app like the Flask tutorial's in 12 changed lines", async () => {
    const folder = copyFixture("tutorial-site");
    const shown = codeBlock("diff", "auth.py");
    // "Change register.html alike".
    const registration = shown
      .slice(shown.indexOf("--- templates/"))
      .replace("login.html", "register.html")
      .replace(/password_input.*/, 'password_input("password", new=True) }}');
    const diff = shown + registration;
    expect(diff.match(/^\+/gm).length).toBeLessThanOrEqual(12);
    expect(diff.match(/^-(?!-- )/gm).length).toBeLessThanOrEqual(12);

    const python = (...args) => output(folder, PYTHON, "-m", ...args);
    await python("flask", "--app=blog", "init-db");
    applyDiff(diff, join(folder, "blog"));
    await python("clipaha", "names", "blog.sqlite", "--table=user", "--convert");
    site = await runFlask(folder, "--app=blog");
    const text = () => page.$eval("body", (body) => body.textContent);

    await page.goto(`${site.url}/auth/register`);
    await submitForm(page, { username: "ANN", newPassword: ALICE.password });
    expect(await text()).toContain("The name ann is taken.");
    await submitForm(page, { username: "Alice", newPassword: ALICE.password });
    await submitForm(page, { username: "ann", password: ALICE.password });
    expect(await text()).toContain("If you are sure of the password");
    await submitForm(page, { username: "alice", password: ALICE.password });
    expect(await record()).toBe(`clipaha1$low$${ALICE.verifier}`);

    await page.goto(`${site.url}/auth/login`);
    await submitForm(page, { username: "Ann", password: "her password from before" });
    expect(await signedInAs(page)).toBe("ann");
    expect(await record()).toMatch(/^clipaha1\$low\$/);
  }, 300_000);
});
