// The main job of each package, once it is installed outside the checkout as a stranger would.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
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

/** Declares the tests of both distributions. `sources` resolves to what `pip install` is given. */
export function describePythonPackages(sources) {
  describe("the Python packages", () => {
    const venv = scratch();
    const bin = (name) => join(venv, "bin", name);

    beforeAll(async () => {
      await output(venv, PYTHON, "-m", "venv", "--without-pip", venv);
      const pip = ["-m", "pip", "--python", bin("python"), "install", "--quiet", "--no-compile"];
      await output(venv, PYTHON, ...pip, "-c", join(ROOT, "constraints.txt"), ...(await sources()));
    }, INSTALLING);

    test.each(["flask", "django"])("the %s example registers and signs in", async (name) => {
      const server = await startOnPort(await copyExample(name), [bin("python"), "start.py"]);
      try {
        expect(await registerAndSignIn(name, server)).toMatch(/^ann$/i);
      } finally {
        await server.stop();
      }
    });

    test("the demo site serves its login page and the scripts", async () => {
      const args = ["-m", "clipaha_demo", "--port", "0", "--data", scratch()];
      const demo = await start(bin("python"), args, { ready: /http:\/\/localhost:\d+/, cwd: venv });
      try {
        const get = async (path) => (await fetch(demo.match[0] + path)).text();
        expect(await get("/login")).toContain('data-clipaha="localhost"');
        for (const file of ["clipaha.js", "clipaha-spake2plus.js", "clipaha-frame.html"]) {
          expect(await get(`/${file}`)).toBe(readFileSync(join(ROOT, "dist", file), "utf8"));
        }
      } finally {
        await demo.stop();
      }
    });

    test("the gate starts, invites a user and prints a proxy's configuration", async () => {
      const data = `--data=${scratch()}`;
      const args = [data, "--url=http://auth.test", "--protect=http://app.test", "--port=0"];
      const gate = await start(bin("clipaha-gate"), args, { ready: /at (\S+:\d+)/, cwd: venv });
      try {
        const command = (...words) => output(venv, bin("clipaha-gate"), data, ...words);
        const link = (await command("invite", "ann")).replace("auth.test", gate.match[1]);
        expect(await (await fetch(link)).text()).toContain("Choose your password");
        expect(await command("config", "caddy")).toContain(`forward_auth ${gate.match[1]}`);
      } finally {
        await gate.stop();
      }
    });

    test("the host's doctor says what to do next, and the host then answers a browser", async () => {
      const HOME = scratch();
      const home = [`HOME=${HOME}`, "XDG_CONFIG_HOME=", "XDG_RUNTIME_DIR=", `TMPDIR=${HOME}`];
      const command = (...args) => output(venv, "env", ...home, bin("clipaha-host"), ...args);
      expect(await command("doctor").catch(({ stdout }) => stdout)).toContain(
        "clipaha-host install",
      );

      const installed = await command("install", "--browser=firefox", "--manager=pass");
      const manifest = JSON.parse(readFileSync(/: (.*\.json)$/m.exec(installed)[1], "utf8"));
      const request = Buffer.from(JSON.stringify({ version: 2, serial: 1, action: "status" }));
      const input = Buffer.concat([Buffer.from(Uint32Array.of(request.length).buffer), request]);
      const reply = execFileSync(manifest.path, { input, env: { HOME, TMPDIR: HOME } });
      expect(JSON.parse(reply.subarray(4))).toMatchObject({ serial: 1, result: {} });
    });
  });
}
