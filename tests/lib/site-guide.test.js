// Runs the JavaScript of docs/node.md as it stands there, on the packed library.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../../dist/lib/server/index.js";
import { standIn } from "../../dist/lib/server/testing.js";
import { ROOT } from "../../scripts/shell.js";
import { startOnPort, startWorker } from "../support/examples.ts";
import { installedPackage, output } from "../support/packages.ts";
import { snippet } from "../support/snippets.ts";

const FUNCTIONS = snippet("node.md", "async function register");
const DATABASE = `import sqlite from "node-sqlite3-wasm";
  const db = new sqlite.Database();
  db.exec("CREATE TABLE users (name TEXT UNIQUE, record TEXT)");`;

const site = new Site({ id: "example.com" });
const right = await standIn(site, { username: "Ann", password: "right" });
const wrong = await standIn(site, { username: "Ann", password: "wrong" });

let project, server;
beforeAll(async () => {
  project = await installedPackage();
  for (const path of ["node_modules/express", "node_modules/node-sqlite3-wasm"]) {
    symlinkSync(join(ROOT, path), join(project, path));
  }
});
afterEach(() => server?.stop());

function program(name, ...lines) {
  writeFileSync(join(project, name), lines.join("\n"));
  return join(project, name);
}

const run = (...lines) => output(project, process.execPath, program("main.js", ...lines));
const ask = (path, options) => fetch(`http://127.0.0.1:${server.port}${path}`, options);

/** Resolves to where the answer leads, or else to its status. */
async function post(path, fields) {
  const body = fields && new URLSearchParams(fields);
  const { headers, status } = await ask(path, { method: "POST", body, redirect: "manual" });
  return headers.get("Location") ?? status;
}

test("the Express snippet registers, signs in, refuses bad fields and serves the frame", async () => {
  const main = program(
    "express.js",
    `import express from "express"; const app = express();`,
    ...[DATABASE, FUNCTIONS, snippet("node.md", "app.post")],
    `app.listen(process.env.PORT, "127.0.0.1");`,
  );
  server = await startOnPort(project, [process.execPath, main]);

  expect(await post("/login", right.fields)).toBe("/login?wrong");
  expect(await post("/register", right.fields)).toBe("/login");
  expect(await post("/register", wrong.fields)).toBe("/register?taken");
  expect(await post("/login", wrong.fields)).toBe("/login?wrong");
  expect(await post("/login", { ...right.fields, username: "ANN" })).toBe("/");
  expect(await post("/register", { ...right.fields, username: "bob" })).toBe(400);
  for (const path of ["/login", "/register"]) {
    expect([await post(path), await post(path, { username: "bob" })]).toEqual([400, 400]);
  }
  const { headers } = await ask("/clipaha-frame.html");
  expect(headers.get("Document-Isolation-Policy")).toBe("isolate-and-credentialless");
});

test("the worker's snippet signs in on workerd", async () => {
  const main = program(
    "worker.js",
    `const db = { get: (_, [name]) => (name === "ann" ? { record: "${right.record}" } : null) };`,
    ...[FUNCTIONS, snippet("node.md", "export default")],
  );
  server = await startWorker(main);

  expect(await post("/", wrong.fields)).toBe(401);
  expect(await post("/", { ...right.fields, username: "bob" })).toBe(401);
  expect(await post("/", { username: "ann" })).toBe(400);
  expect(await post("/", right.fields)).toBe(204);
});

test("the snippet of a site's own test passes", async () => {
  const lines = [DATABASE, FUNCTIONS, snippet("node.md", "standIn(")];
  expect(await run(`import assert from "node:assert";`, ...lines)).toBe("");
});

describe.each([
  ["an ordinary login", right.record],
  ["a login that moves the user", "old:right"],
])("%s", (_, stored) => {
  /** Resolves to the record after a login, during whose read of the row `meanwhile` runs. */
  const signInWhile = (meanwhile) =>
    run(
      `import { standIn } from "clipaha/server/testing";`,
      DATABASE,
      FUNCTIONS.replace(
        '"medium"',
        '"medium", decoy: "old:", legacy: (record, typed) => record === `old:${typed}`',
      ),
      `db.run("INSERT INTO users VALUES ('ann', ?)", "${stored}");
      const get = db.get.bind(db);
      db.get = (...query) => [get(...query), db.exec("${meanwhile}")][0];
      const { fields } = await standIn(site, { username: "ann", password: "right", new: false });
      console.log(await signIn(fields), get("SELECT record FROM users").record);`,
    );

  test("leaves a Clipaha record", async () => {
    expect(await signInWhile("")).toMatch(/^ann clipaha2\$/);
  });

  test("does not undo a reset that lands meanwhile", async () => {
    const reset = `UPDATE users SET record = '${wrong.record}'`;
    expect(await signInWhile(reset)).toBe(`ann ${wrong.record}\n`);
  });
});
