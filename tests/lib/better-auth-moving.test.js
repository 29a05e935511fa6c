// The better-auth plug-in on a site that had users before it.
import { memoryAdapter } from "better-auth/adapters/memory";
import { createAuthMiddleware } from "better-auth/api";
import { twoFactor, username } from "better-auth/plugins";
import {
  ANN,
  makeCredential,
  NEW_PASSWORD,
  newStorage,
  PASSWORD,
  SITE,
  startApp,
} from "../support/better-auth.js";
import { leaks } from "../support/leaks.ts";

const BOB = { ...ANN, email: "bob@example.com", username: "bob" };
const WRONG = "INVALID_EMAIL_OR_PASSWORD";
const OURS = /^clipaha2\$low\$/;

let marks;
beforeEach(() => (marks = newStorage()));

/** Ann and Bob have records of the application's own hasher. */
async function withOldUsers(more) {
  const app = await startApp({ legacy: true }, more);
  for (const body of [ANN, BOB]) await app.auth.api.signUpEmail({ body });
  return app;
}

/** What one sign-in of Ann's answers, reveals and costs. */
async function attempt(app, password = PASSWORD) {
  [app.requests.length, app.oldHashes] = [0, 0];
  const error = await app.signIn(ANN.email, password);
  return { error, shown: leaks([password], app).length > 0, cost: app.oldHashes };
}

test("a user of better-auth's own scrypt moves at her next sign-in", async () => {
  const emailAndPassword = { password: undefined };
  const before = await startApp(null, { emailAndPassword });
  await before.auth.api.signUpEmail({ body: ANN });
  expect(await before.record()).toMatch(/^[\da-f]{32}:[\da-f]{128}$/);

  const app = await startApp({ legacy: true }, { emailAndPassword, database: before.database });
  expect([await app.signIn(ANN.email, NEW_PASSWORD), await app.signIn(ANN.email)]).toEqual([
    WRONG,
    null,
  ]);
  expect(await app.record()).toMatch(OURS);
  const after = await startApp({}, { emailAndPassword, database: before.database });
  expect(await after.signIn(ANN.email)).toBeNull();
});

test("a moved user sends the plaintext only at a browser's first login, or after a failure", async () => {
  const app = await withOldUsers();
  expect(await attempt(app)).toEqual({ error: null, shown: true, cost: 1 });
  expect(await attempt(app)).toEqual({ error: null, shown: false, cost: 0 });
  expect([...marks].join()).not.toMatch(/ann|example/);
  expect(await attempt(app, NEW_PASSWORD)).toEqual({ error: WRONG, shown: false, cost: 1 });
  expect(await attempt(app)).toEqual({ error: null, shown: true, cost: 0 });
  expect(await attempt(app)).toEqual({ error: null, shown: false, cost: 0 });
});

test("a restored backup costs one failed attempt, which says to try again", async () => {
  const app = await withOldUsers();
  const old = await app.record();
  await app.signIn(ANN.email);
  await app.context.internalAdapter.updatePassword((await app.userOf()).id, old);
  expect((await app.client.signIn.email(ANN)).error.message).toMatch(/^Invalid.*try once more/);
  expect(await app.signIn(ANN.email)).toBeNull();
});

test.each([
  ["SQLite", () => ({})],
  [
    "the memory adapter",
    () => ({ database: memoryAdapter({ user: [], session: [], account: [], verification: [] }) }),
  ],
])("on %s, nobody sends a plaintext once the last user has moved", async (_, database) => {
  const first = await withOldUsers(database());
  const social = { userId: (await first.userOf()).id, providerId: "github", accountId: "1" };
  await first.context.internalAdapter.createAccount(social);
  const restarted = () => startApp({ legacy: true }, { database: first.database });
  await first.signIn(ANN.email);
  newStorage();
  expect((await attempt(await restarted())).shown).toBe(true);
  await first.signIn(BOB.email);
  newStorage();
  const app = await restarted();
  expect(await attempt(app, NEW_PASSWORD)).toEqual({ error: WRONG, shown: false, cost: 0 });
});

test("every failed login gets one answer, and costs one run of the old hasher", async () => {
  const app = await withOldUsers({ plugins: [username()] });
  await app.client.signUp.email({ ...ANN, email: "moved@example.com", username: "moved" });
  const social = { name: "Social", email: "social@example.com", username: "social" };
  await app.context.internalAdapter.createUser(social);

  const sent = (name, plaintext) =>
    makeCredential({ ...SITE, username: name, password: NEW_PASSWORD, plaintext });
  for (const make of [() => NEW_PASSWORD, (name) => sent(name), (name) => sent(name, true)]) {
    for (const [call, field, domain] of [
      ["signInEmail", "email", "@example.com"],
      ["signInUsername", "username", ""],
    ]) {
      const outcomes = new Set();
      for (const user of ["unknown", "moved", "bob", "social"]) {
        const body = { [field]: user + domain, password: await make(user + domain) };
        app.oldHashes = 0;
        const answer = await app.auth.api[call]({ body, asResponse: true });
        outcomes.add(`${app.oldHashes} ${answer.status} ${await answer.text()}`);
      }
      expect([...outcomes]).toEqual([expect.stringMatching(/^1 401 /)]);
    }
  }
});

test("a hook that returns a context stops neither a move nor the cost of a failure", async () => {
  const before = createAuthMiddleware(async (ctx) => ({ context: { ...ctx } }));
  const app = await withOldUsers({ hooks: { before } });
  expect(await attempt(app)).toEqual({ error: null, shown: true, cost: 1 });
  expect(await app.record()).toMatch(OURS);
  expect(await attempt(app, NEW_PASSWORD)).toEqual({ error: WRONG, shown: false, cost: 1 });
});

test("plain text goes to the application's hasher, and never rewrites or opens a record of ours", async () => {
  const app = await withOldUsers();
  const old = await app.record();
  await app.auth.api.signInEmail({ body: ANN });
  expect(await app.record()).toBe(old);
  await app.signIn(ANN.email);
  const moved = await app.record();
  await expect(app.auth.api.signInEmail({ body: ANN })).rejects.toThrow("Invalid email");
  expect(app.log.join()).toMatch(/has moved.*plain text/);
  expect(await app.record()).toBe(moved);
});

test("a move does not undo a reset that lands meanwhile", async () => {
  let meanwhile;
  const databaseHooks = { session: { create: { after: async () => meanwhile?.() } } };
  const app = await withOldUsers({ databaseHooks });
  await app.client.requestPasswordReset({ email: ANN.email });
  meanwhile = () => app.client.resetPassword({ newPassword: NEW_PASSWORD, ...app.mail[0] });
  expect(await app.signIn(ANN.email)).toBeNull();
  meanwhile = undefined;
  expect([await app.signIn(ANN.email), await app.signIn(ANN.email, NEW_PASSWORD)]).toEqual([
    WRONG,
    null,
  ]);
});

test("a user with two names moves under both, and not on a login's credential alone", async () => {
  const app = await withOldUsers({ plugins: [username()] });
  const options = { ...SITE, username: "bob", password: PASSWORD, plaintext: true };
  const password = await makeCredential({ ...options, aliases: [BOB.email] });
  await app.auth.api.signInUsername({ body: { username: "bob", password } });
  expect(await app.record(BOB.email)).toMatch(/^old:/);
  expect(await app.signIn("bob")).toBeNull();
  expect(await app.record(BOB.email)).toMatch(OURS);
  expect([await app.signIn("bob"), await app.signIn(BOB.email)]).toEqual([null, null]);
});

test("a signed-in user who has yet to move changes her password", async () => {
  const app = await withOldUsers();
  const old = await app.record();
  await app.client.signIn.email(ANN);
  await app.context.internalAdapter.updatePassword((await app.userOf()).id, old);
  await app.client.changePassword({ currentPassword: PASSWORD, newPassword: NEW_PASSWORD });
  expect(await app.record()).toMatch(OURS);
  expect(leaks([NEW_PASSWORD], { requests: app.requests })).toEqual([]);
  expect(await app.signIn(ANN.email, NEW_PASSWORD)).toBeNull();
});

test("an address that is not yet verified moves nobody", async () => {
  const app = await withOldUsers({ emailAndPassword: { requireEmailVerification: true } });
  expect(await app.signIn(ANN.email)).toBe("EMAIL_NOT_VERIFIED");
  expect(await app.record()).toMatch(/^old:/);
});

test.each(["before", "plugins"])("a move waits for the second factor (in %s)", async (place) => {
  const app = await withOldUsers({ [place]: [twoFactor({ skipVerificationOnEnable: true })] });
  const session = await app.auth.api.signInEmail({ body: ANN, returnHeaders: true });
  const headers = { cookie: session.headers.getSetCookie()[0].split(";")[0] };
  const { backupCodes } = await app.auth.api.enableTwoFactor({ body: ANN, headers });

  const { client } = app;
  expect((await client.signIn.email(ANN)).data.twoFactorRedirect).toBe(true);
  await client.twoFactor.verifyBackupCode({ code: "wrong" });
  expect((await client.clipaha.account()).error.status).toBe(401);
  expect(await app.record()).toMatch(/^old:/);
  await client.twoFactor.verifyBackupCode({ code: backupCodes[0] });
  expect(await app.record()).toMatch(OURS);
  expect(await attempt(app)).toEqual({ error: null, shown: false, cost: 0 });
});

test("raising the level moves a user with two names, also from a page that was open", async () => {
  const low = await startApp({}, { plugins: [username()] });
  await low.client.signUp.email(BOB);
  const more = { database: low.database, plugins: [username()] };
  const app = await startApp({ level: "medium", previousLevels: ["low"] }, more);
  low.auth.handler = app.auth.handler;
  expect(await low.signIn("bob", PASSWORD, low.client)).toBe("CLIPAHA_REFUSED");
  expect(await low.signIn("bob", PASSWORD, low.client)).toBeNull();
  expect(await app.record(BOB.email)).toMatch(/^clipaha2\$medium\$/);
  expect(await app.signIn(BOB.email)).toBeNull();
  expect(app.requests.join()).not.toContain(":low=");
});
