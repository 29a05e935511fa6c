// The main job of each package, once it is installed outside the checkout as a stranger would.
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import legacy from "../fixtures/server/legacy-records.json" with { type: "json" };
import moreLegacy from "../fixtures/server/more-legacy-records.json" with { type: "json" };
import { launch } from "./browsers.ts";
import { inputOf } from "./engines.js";
import { copyExample, registerAndSignIn, startOnPort } from "./examples.ts";
import { installedPackage, output } from "./packages.ts";
import { loginForm, typeAndSubmit } from "./plain-site.ts";
import { scratch, start, until } from "./processes.ts";
import { describeWith } from "./programs.ts";
import { serve } from "./serve.ts";
import { vectors } from "./vectors.ts";

const INSTALLING = 900_000;
const [vector] = vectors.hashes;

const PROGRAM = `
  import { attach, hash, type Level, report } from "clipaha";
  import { Site } from "clipaha/server";
  import { standIn } from "clipaha/server/testing";
  // @ts-expect-error The types know the levels.
  const wrong: Level = "extreme";
  const site = new Site({ id: "${vector.id}", level: "${vector.level}" });
  const fields = { hash: await hash(${JSON.stringify(inputOf(vector))}) };
  const record: string = await site.newRecord(fields);
  const other = await standIn(site, { username: "ann", password: "another" });
  const checks = [await site.check(fields, record), await site.check(other.fields, record)];
  console.log(typeof attach, typeof report, ...checks);`;

const BETTER_AUTH_PROGRAM = `
  import { betterAuth } from "better-auth";
  import { memoryAdapter } from "better-auth/adapters/memory";
  import { createAuthClient } from "better-auth/client";
  import { clipaha } from "clipaha/better-auth";
  import { clipahaClient } from "clipaha/better-auth/client";
  const [baseURL, email] = ["http://localhost", "ann@example.com"];
  const tables = { user: [], session: [], account: [], verification: [] };
  const auth = betterAuth({
    baseURL,
    database: memoryAdapter(tables),
    logger: { disabled: true },
    emailAndPassword: { enabled: true },
    plugins: [clipaha({ id: "example.com", level: "low" })],
  });
  const customFetchImpl = (url, init) => auth.handler(new Request(url, init));
  const fetchOptions = { customFetchImpl };
  const client = createAuthClient({ baseURL, fetchOptions, plugins: [clipahaClient()] });
  await client.signUp.email({ email, name: "Ann", password: "${vector.password}" });
  const { data } = await client.signIn.email({ email, password: "${vector.password}" });
  console.log(data.user.name, tables.account[0].password);`;

/** Declares the tests of the library. `source` resolves to what `npm install` is given. */
export function describeNpmPackage(source) {
  describe("the npm package", () => {
    let project;
    beforeAll(async () => (project = await installedPackage(await source())), INSTALLING);

    test("hashes and checks in Node, with types", async () => {
      writeFileSync(join(project, "main.ts"), PROGRAM);
      const tsc = join(ROOT, "node_modules/.bin/tsc");
      await output(project, tsc, "main.ts", "--strict", "--module", "nodenext");
      expect(await output(project, process.execPath, "main.js")).toBe(
        `function function clipaha1$${vector.level}$${vector.verifier} null\n`,
      );
    });

    test("signs a user up and in, once better-auth is beside it", async () => {
      const betterAuth = "node_modules/better-auth";
      symlinkSync(join(ROOT, betterAuth), join(project, betterAuth));
      writeFileSync(join(project, "auth.js"), BETTER_AUTH_PROGRAM);
      expect(await output(project, process.execPath, "auth.js")).toMatch(/^Ann clipaha2\$low\$/);
    });

    describeWith(["chromium"], "in an ordinary page", () => {
      test("hashes on several cores, in its frame", async () => {
        const folder = join(project, "node_modules/clipaha/dist");
        const routes = {
          "/": `${loginForm()}<script src="/clipaha.js"></script>`,
          "/login": { status: 204 },
          "/clipaha-frame.html": {
            body: readFileSync(join(folder, "clipaha-frame.html")),
            headers: { "Document-Isolation-Policy": "isolate-and-credentialless" },
          },
        };
        const [site, browser] = await Promise.all([serve(routes, { folder }), launch("chromium")]);
        try {
          const page = await browser.newPage();
          await page.goto(site.url());
          await page.evaluate(`addEventListener("clipaha:hashed", (e) => self.hashed = e.detail)`);
          await typeAndSubmit(page);
          const { threads } = JSON.parse(await until(() => page.evaluate("self.hashed"), 100_000));
          expect(threads).toBeGreaterThanOrEqual(Math.min(2, availableParallelism()));
        } finally {
          await Promise.all([site.close(), browser.close()]);
        }
      });
    });
  });
}

const bin = (venv, name) => join(venv, "bin", name);

/** Resolves to a new virtual environment, with nothing but these requirements and theirs. */
export async function installedVenv(...requirements) {
  const venv = scratch();
  await output(venv, PYTHON, "-m", "venv", "--without-pip", venv);
  const pip = ["-m", "pip", "--python", bin(venv, "python"), "install", "--quiet", "--no-compile"];
  await output(venv, PYTHON, ...pip, "-c", join(ROOT, "constraints.txt"), ...requirements);
  return venv;
}

/** Runs one of tests/packages/programs, which tries a right password and then a wrong one. */
async function expectLogins(venv, program) {
  const path = join(ROOT, "tests/packages/programs", program);
  expect(await output(venv, bin(venv, "python"), "-I", path)).toBe("True\nFalse\n");
}

async function expectExample(venv, name) {
  const server = await startOnPort(await copyExample(name), [bin(venv, "python"), "start.py"]);
  try {
    expect(await registerAndSignIn(name, server)).toMatch(/^ann$/i);
  } finally {
    await server.stop();
  }
}

async function expectCommandAndSite(venv) {
  const { id, username, level, password, hash } = vector;
  const args = ["hash", `--id=${id}`, `--username=${username}`, `--level=${level}`];
  const options = { cwd: venv, input: `${password}\n`, encoding: "utf8" };
  expect(execFileSync(bin(venv, "clipaha"), args, options)).toBe(`${hash}\n`);
  await expectLogins(venv, "alone.py");
}

async function expectYescrypt(venv) {
  const { record } = moreLegacy.records.find(({ format }) => format === "yescrypt");
  const program = "import sys; from clipaha import legacy; print(legacy.verify(*sys.argv[1:]))";
  const args = ["-c", program, record, legacy.password];
  expect(await output(venv, bin(venv, "python"), ...args)).toBe("True\n");
}

async function expectDemo(venv) {
  const args = ["-m", "clipaha_demo", "--port", "0", "--data", scratch()];
  const demo = await start(bin(venv, "python"), args, {
    ready: /http:\/\/localhost:\d+/,
    cwd: venv,
  });
  try {
    const get = async (path) => (await fetch(demo.match[0] + path)).text();
    expect(await get("/login")).toContain('data-clipaha="localhost"');
    for (const file of ["clipaha.js", "clipaha-spake2plus.js", "clipaha-frame.html"]) {
      expect(await get(`/${file}`)).toBe(readFileSync(join(ROOT, "dist", file), "utf8"));
    }
  } finally {
    await demo.stop();
  }
}

async function expectGate(venv) {
  const data = `--data=${scratch()}`;
  const args = [data, "--url=http://auth.test", "--protect=http://app.test", "--port=0"];
  const gate = await start(bin(venv, "clipaha-gate"), args, { ready: /at (\S+:\d+)/, cwd: venv });
  try {
    const command = (...words) => output(venv, bin(venv, "clipaha-gate"), data, ...words);
    const link = (await command("invite", "ann")).replace("auth.test", gate.match[1]);
    expect(await (await fetch(link)).text()).toContain("Choose your password");
    expect(await command("config", "caddy")).toContain(`forward_auth ${gate.match[1]}`);
  } finally {
    await gate.stop();
  }
}

async function expectHost(venv) {
  const HOME = scratch();
  const home = [`HOME=${HOME}`, "XDG_CONFIG_HOME=", "XDG_RUNTIME_DIR=", `TMPDIR=${HOME}`];
  const command = (...args) => output(venv, "env", ...home, bin(venv, "clipaha-host"), ...args);
  expect(await command("doctor").catch(({ stdout }) => stdout)).toContain("clipaha-host install");

  const installed = await command("install", "--browser=firefox", "--manager=pass");
  const manifest = JSON.parse(readFileSync(/: (.*\.json)$/m.exec(installed)[1], "utf8"));
  const request = Buffer.from(JSON.stringify({ version: 2, serial: 1, action: "status" }));
  const input = Buffer.concat([Buffer.from(Uint32Array.of(request.length).buffer), request]);
  const reply = execFileSync(manifest.path, { input, env: { HOME, TMPDIR: HOME } });
  expect(JSON.parse(reply.subarray(4))).toMatchObject({ serial: 1, result: {} });
}

/** What each extra of `clipaha` is installed for. */
export const EXTRAS = {
  flask: (venv) => expectExample(venv, "flask"),
  wtforms: (venv) => expectLogins(venv, "with_wtforms.py"),
  django: (venv) => expectExample(venv, "django"),
  allauth: (venv) => expectLogins(venv, "with_allauth.py"),
  yescrypt: expectYescrypt,
  demo: expectDemo,
  gate: expectGate,
};

/**
 * Declares the tests of both distributions. `withClipaha(extra)` and `withHost()` each resolve to a
 * virtual environment in which that is installed.
 */
export function describePythonPackages({ withClipaha, withHost }) {
  describe("the Python packages", () => {
    test(
      "clipaha hashes, registers and signs in",
      async () => expectCommandAndSite(await withClipaha()),
      INSTALLING,
    );

    test.each(Object.keys(EXTRAS))(
      "clipaha[%s] does its job",
      async (extra) => EXTRAS[extra](await withClipaha(extra)),
      INSTALLING,
    );

    test(
      "the host's doctor says what to do next, and the host then answers a browser",
      async () => expectHost(await withHost()),
      INSTALLING,
    );
  });
}
