// The real better-auth on SQLite, with both halves of the plug-in and no network between them. Only
// Argon2id is replaced by something quick, and so is scrypt unless a test asks for it.
import { createHash } from "node:crypto";
import { jest } from "@jest/globals";
import { betterAuth } from "better-auth";
import { createAuthClient } from "better-auth/client";
import { getMigrations } from "better-auth/db/migration";
import { openDatabase } from "../../examples/better-auth/database.ts";
import { clipaha } from "../../lib/better-auth/index.ts";
import { credentialMaker } from "../../lib/make-credential.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";

// better-auth clones rows, and a date that is cloned under Jest is no instance of Jest's own Date.
globalThis.Date = structuredClone(new Date()).constructor;
// The auth client signals each success 10 ms later, which must not be after Jest's teardown.
afterAll(() => new Promise((resolve) => setTimeout(resolve, 11)));

export const PASSWORD = "correct horse battery staple";
export const NEW_PASSWORD = "quite another pass phrase";
export const ANN = { email: "ann@example.com", name: "Ann", password: PASSWORD };
export const SITE = { id: "example.com", level: "low" };

const digest = (...parts) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");
const quickHash = async ({ id, level, username, password }) => ({
  hash: digest(id, level, username, password),
});
export const makeCredential = credentialMaker(
  { hash: quickHash },
  () => import("../../lib/password-strength.ts"),
);
jest.unstable_mockModule("../../lib/index.ts", () => ({
  ...{ makeCredential, ClipahaError },
  ...{ attach: undefined, credentials: undefined, report: undefined },
}));
const { clipahaClient } = await import("../../lib/better-auth/client.ts");

/** Empties the browser's storage, where the marks are. */
export function newStorage() {
  const items = new Map();
  globalThis.localStorage = {
    getItem: (key) => items.get(key),
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
  return items;
}

/** `options` are the plug-in's, or null for none. `plugins` go after it, and `before` before it. */
export async function startApp(options = {}, { plugins = [], before = [], ...more } = {}) {
  const app = { mail: [], log: [], requests: [], oldHashes: 0 };
  const mail = async ({ url, token }) => void app.mail.push({ url, token });
  const oldHash = async (password) => (app.oldHashes++, `old:${digest(password)}`);
  const password = {
    hash: oldHash,
    verify: async ({ hash, password }) => hash === (await oldHash(password)),
  };
  const settings = {
    baseURL: "http://localhost",
    secret: digest("secret"),
    database: openDatabase(":memory:"),
    logger: { log: (...line) => app.log.push(line.join(" ")) },
    emailVerification: { sendVerificationEmail: mail },
    user: { changeEmail: { enabled: true }, deleteUser: { enabled: true } },
    ...more,
    emailAndPassword: {
      enabled: true,
      sendResetPassword: mail,
      password,
      ...more.emailAndPassword,
    },
    plugins: [...before, ...(options ? [clipaha({ ...SITE, ...options })] : []), ...plugins],
  };
  if (settings.database.dialect) await (await getMigrations(settings)).runMigrations();
  const auth = betterAuth(settings);
  const context = await auth.$context;

  /** An auth client with cookies of its own. */
  function browser(fetchOptions) {
    const cookies = new Map();
    async function customFetchImpl(url, { method, body, headers }) {
      app.requests.push(`${method} ${url}\n${body}`);
      const request = new Request(url, { method, body, headers });
      request.headers.set("cookie", [...cookies.values()].join("; "));
      request.headers.set("origin", settings.baseURL);
      const response = await auth.handler(request);
      for (const line of response.headers.getSetCookie()) {
        const [pair] = line.split(";");
        cookies.set(pair.split("=")[0], pair);
      }
      return response;
    }
    return createAuthClient({
      baseURL: settings.baseURL,
      plugins: [clipahaClient()],
      fetchOptions: { customFetchImpl, ...fetchOptions },
    });
  }

  const userOf = async (email = ANN.email) =>
    (await context.internalAdapter.findUserByEmail(email)).user;
  return Object.assign(app, {
    ...{ auth, context, browser, userOf, database: settings.database },
    client: browser(),
    record: async (email) =>
      (await context.internalAdapter.findCredentialAccount((await userOf(email)).id)).password,
    /** Resolves to the error's code, or to null. A name with no @ is a username. */
    async signIn(name, password = PASSWORD, { signIn } = browser()) {
      const { error } = await (name.includes("@")
        ? signIn.email({ email: name, password })
        : signIn.username({ username: name, password }));
      return error && error.code;
    },
  });
}
