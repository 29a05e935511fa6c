// Each example's one command, with the installs that the browser tests leave out.
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { registerAndSignIn, SITE_EXAMPLES, startOnPort } from "../support/examples.ts";
import { freshRepository, output } from "../support/packages.ts";

let clone, server;

beforeAll(async () => {
  clone = await freshRepository();
  for (const name of ["node_modules", ".venv"]) symlinkSync(join(ROOT, name), join(clone, name));
  cpSync(join(ROOT, "dist"), join(clone, "dist"), { recursive: true });
});
afterEach(() => server?.stop());

const run = (name) => startOnPort(clone, ["npm", "run", "example", "--", name]);

test.each(Object.keys(SITE_EXAMPLES))(
  "npm run example -- %s registers and signs in",
  async (name) => {
    server = await run(name);
    expect(await registerAndSignIn(name, server)).toMatch(/^ann$/i);
    expect(await output(clone, "git", "status", "--porcelain", "examples")).toBe("");
  },
  600_000,
);

test("npm run example -- allauth serves its login, and the script under a hashed name", async () => {
  server = await run("allauth");
  const get = (path) => fetch(`http://127.0.0.1:${server.port}${path}`);
  const page = await (await get("/accounts/login/")).text();
  expect((await get(/src="(\S+clipaha\.\w+\.js)"/.exec(page)[1])).status).toBe(200);
}, 600_000);

test.each(["react", "vue"])(
  "npm run example -- %s serves its form, on the package that it installed",
  async (name) => {
    server = await run(name);
    const get = async (path) => (await fetch(`http://127.0.0.1:${server.port}/${path}`)).text();
    const form = readdirSync(join(clone, "examples", name)).find((file) => /^SignIn/.test(file));
    expect(await get(form)).toContain('from "/node_modules/.vite/deps/clipaha.js');
  },
  600_000,
);

test("npm run example -- better-auth serves the plug-in that it installed", async () => {
  server = await run("better-auth");
  const settings = await fetch(`http://localhost:${server.port}/api/auth/clipaha/settings`);
  expect(await settings.json()).toMatchObject({ id: "localhost", level: "medium" });
  expect(await output(clone, "git", "status", "--porcelain", "examples")).toBe("");
}, 600_000);

test("an unknown name gets the list of examples", async () => {
  await expect(output(clone, "npm", "run", "example", "--", "../lib")).rejects.toMatchObject({
    stderr: expect.stringContaining(
      "Choose from: allauth, better-auth, django, express, flask, react, vue, worker.",
    ),
  });
});
