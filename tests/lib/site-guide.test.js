// Runs the JavaScript of docs/sites.md as it stands there, on the packed library.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../../dist/lib/server/index.js";
import { standIn } from "../../dist/lib/server/testing.js";
import { ROOT } from "../../scripts/shell.js";
import { startOnPort, startWorker } from "../support/examples.ts";
import { installedPackage } from "../support/packages.ts";

const GUIDE = readFileSync(join(ROOT, "docs/sites.md"), "utf8");
const BLOCKS = [...GUIDE.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
const snippet = (containing) => BLOCKS.find((code) => code.includes(containing));

const site = new Site({ id: "example.com" });
const right = await standIn(site, { username: "Ann", password: "right" });
const wrong = await standIn(site, { username: "Ann", password: "wrong" });

let project, server;
beforeAll(async () => (project = await installedPackage()));
afterEach(() => server?.stop());

function program(name, ...lines) {
  writeFileSync(join(project, name), lines.join("\n"));
  return join(project, name);
}

const ask = (path, options) => fetch(`http://127.0.0.1:${server.port}${path}`, options);

async function post(path, fields) {
  const body = fields && new URLSearchParams(fields);
  return (await ask(path, { method: "POST", body, redirect: "manual" })).status;
}

test("the Express snippet registers, signs in, refuses bad fields and serves the frame", async () => {
  symlinkSync(join(ROOT, "node_modules/express"), join(project, "node_modules/express"));
  const main = program(
    "express.js",
    `import express from "express";`,
    "const [app, users] = [express(), new Map()];",
    "users.add = users.set;",
    snippet("app.post"),
    `app.listen(process.env.PORT, "127.0.0.1");`,
  );
  server = await startOnPort(project, [process.execPath, main]);

  expect(await post("/login", right.fields)).toBe(401);
  expect(await post("/register", right.fields)).toBe(302);
  expect(await post("/login", wrong.fields)).toBe(401);
  expect(await post("/login", { ...right.fields, username: "ANN" })).toBe(302);
  expect(await post("/login")).toBe(400);
  expect(await post("/register", { username: "bob" })).toBe(400);
  const { headers } = await ask("/clipaha-frame.html");
  expect(headers.get("Document-Isolation-Policy")).toBe("isolate-and-credentialless");
});

test("the worker's snippet signs in on workerd", async () => {
  const main = program(
    "worker.js",
    snippet("app.post").split("const setHeaders")[0],
    `const users = new Map([["ann", "${right.record}"]]);`,
    snippet("async function signIn"),
    "export default { fetch: (request) => (request.body ? signIn(request) : new Response()) };",
  );
  server = await startWorker(main);

  expect(await post("/", wrong.fields)).toBe(401);
  expect(await post("/", { ...right.fields, username: "bob" })).toBe(401);
  expect(await post("/", right.fields)).toBe(204);
});
