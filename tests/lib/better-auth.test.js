// The better-auth plug-in on a site whose users all have records of ours.
import { jest } from "@jest/globals";
import {
  admin,
  bearer,
  emailOTP,
  haveIBeenPwned,
  phoneNumber,
  twoFactor,
  username,
} from "better-auth/plugins";
import {
  ANN,
  makeCredential,
  NEW_PASSWORD,
  PASSWORD,
  SITE,
  startApp,
} from "../support/better-auth.js";
import { leaks } from "../support/leaks.ts";

const WRONG = "INVALID_EMAIL_OR_PASSWORD";
const codeOf = async (call) => (await call).error?.code ?? null;

async function withAnn(more = {}, fields = {}) {
  const app = await startApp({}, { ...more, plugins: [username(), ...(more.plugins ?? [])] });
  expect(await codeOf(app.client.signUp.email({ ...ANN, username: "Ann", ...fields }))).toBeNull();
  return app;
}

function expectNoPassword(app) {
  const places = { requests: app.requests, log: app.log.join("\n") };
  expect(leaks([PASSWORD, NEW_PASSWORD], places)).toEqual([]);
  expect(app.log.join()).not.toContain("clipaha2:");
  expect(app.oldHashes).toBe(0);
}

test("an application's calls stay as they are, and send no password", async () => {
  const app = await withAnn();
  const { client } = app;
  expect(await app.record()).toMatch(/^clipaha2\$low\$/);
  expect([await app.signIn("ANN@example.com"), await app.signIn("aNN")]).toEqual([null, null]);
  expect(await app.signIn(ANN.email, NEW_PASSWORD)).toBe(WRONG);

  const change = (currentPassword, newPassword) =>
    codeOf(client.changePassword({ currentPassword, newPassword }));
  expect(await change(NEW_PASSWORD, NEW_PASSWORD)).toBe("INVALID_PASSWORD");
  expect(await change(PASSWORD, NEW_PASSWORD)).toBeNull();
  expect(await app.signIn(ANN.email)).toBe(WRONG);
  expect(await app.signIn("ann", NEW_PASSWORD)).toBeNull();

  expect(await codeOf(client.deleteUser({ password: PASSWORD }))).toBe("INVALID_PASSWORD");
  expect(await codeOf(client.deleteUser({ password: NEW_PASSWORD }))).toBeNull();
  expect(await change(PASSWORD, NEW_PASSWORD)).toBe("UNAUTHORIZED");
  expectNoPassword(app);
});

test("a reset learns the names from a valid token, without using it up", async () => {
  const app = await withAnn();
  const client = app.browser();
  const reset = (token) => codeOf(client.resetPassword({ newPassword: NEW_PASSWORD, token }));
  for (let count = 0; count < 3; count++) await client.requestPasswordReset({ email: ANN.email });
  const [token, inQuery, expired] = app.mail.map((mail) => mail.token);
  const past = { expiresAt: new Date(1) };
  await app.context.internalAdapter.updateVerificationByIdentifier(
    `reset-password:${expired}`,
    past,
  );

  expect((await client.clipaha.account({ token })).data.names).toEqual([ANN.email, "ann"]);
  for (const bad of [expired, "guess", "", null, {}]) {
    expect(await codeOf(client.clipaha.account({ token: bad }))).toBe("INVALID_TOKEN");
  }
  expect([await reset(), await reset(token), await reset(token)]).toEqual([
    "INVALID_TOKEN",
    null,
    "INVALID_TOKEN",
  ]);
  expect(await app.signIn("ann", NEW_PASSWORD)).toBeNull();
  await client.resetPassword({ newPassword: PASSWORD, query: { token: inQuery } });
  expect(await app.signIn(ANN.email)).toBeNull();
  expectNoPassword(app);
});

test("the length limits and the policy apply to the password", async () => {
  const emailAndPassword = { minPasswordLength: 20, maxPasswordLength: 30 };
  const app = await startApp({}, { emailAndPassword });
  const signUp = (password) => codeOf(app.client.signUp.email({ ...ANN, password }));
  expect(await signUp("zebra mango 7 quilt")).toBe("PASSWORD_TOO_SHORT");
  expect(await signUp(`${PASSWORD} 42`)).toBe("PASSWORD_TOO_LONG");
  expect(await signUp("a".repeat(25))).toBe("CLIPAHA_PASSWORD_WEAK");
  expect(app.requests.filter((line) => line.startsWith("POST"))).toEqual([]);
  expect(await signUp(PASSWORD)).toBeNull();
  const empty = { currentPassword: PASSWORD, newPassword: "" };
  expect(await codeOf(app.client.changePassword(empty))).toBe("PASSWORD_TOO_SHORT");
  expect(await app.signIn(ANN.email)).toBeNull();
});

test("a field that repeats a new password gets its credential", async () => {
  const app = await withAnn({}, { confirmPassword: PASSWORD });
  const { password, confirmPassword } = JSON.parse(app.requests.at(-1).split("\n")[1]);
  expect(confirmPassword).toBe(password);
  const same = { currentPassword: PASSWORD, newPassword: PASSWORD, repeat: PASSWORD };
  expect(await codeOf(app.client.changePassword(same))).toBeNull();
  expectNoPassword(app);
});

test("no option makes a hash depend on the case of a name, which better-auth does not keep", async () => {
  const app = await startApp({ text: "exact" });
  await app.client.signUp.email({ ...ANN, email: "Ann@example.com" });
  expect(await app.signIn(ANN.email)).toBeNull();
});

test("a password that begins as a credential does is hashed like any other", async () => {
  const password = `clipaha2:${PASSWORD}`;
  const app = await withAnn({}, { password });
  expect(await app.signIn("ann", password)).toBeNull();
  expectNoPassword(app);
});

test("what the server cannot take is refused with its cause, and stores nothing", async () => {
  const app = await startApp();
  const made = (change) =>
    makeCredential({ ...SITE, username: ANN.email, password: PASSWORD, purpose: "new", ...change });
  for (const [password, cause] of [
    [PASSWORD, /plain text.*clipahaClient/],
    ["clipaha2:new", /damaged/],
    [await made({ id: "example.org" }), /another site's id/],
    [await made({ level: "high" }), /another level/],
    [await made({ username: "bob@example.com" }), /another name/],
    [await made({ purpose: "current" }), /as a current one/],
    [await made({ password: `${PASSWORD} `.repeat(5), plaintext: true }), /too long/],
    [["list"], /expected string/],
  ]) {
    await expect(app.auth.api.signUpEmail({ body: { ...ANN, password } })).rejects.toMatchObject({
      statusCode: 400,
      message: expect.stringMatching(cause),
    });
  }
  expect(await app.context.adapter.count({ model: "user" })).toBe(0);
  await app.auth.api.signUpEmail({ body: { ...ANN, password: await made() } });
  expect(await app.signIn(ANN.email)).toBeNull();
});

test("a failed login is held for the same time, whether or not the account exists", async () => {
  const app = await withAnn();
  const now = jest.spyOn(performance, "now").mockReturnValue(1000);
  const timers = jest.spyOn(globalThis, "setTimeout");
  const waitsOf = async (...login) => {
    timers.mockClear();
    await app.signIn(...login);
    return timers.mock.calls.filter(([, delay]) => delay === 50).length;
  };
  const waits = [
    await waitsOf("nobody@example.com"),
    await waitsOf(ANN.email, NEW_PASSWORD),
    await waitsOf(ANN.email),
  ];
  for (const spy of [now, timers]) spy.mockRestore();
  expect(waits).toEqual([1, 1, 0]);
});

test("no body gets a 500, signed in or not", async () => {
  const app = await withAnn({ plugins: [admin(), phoneNumber()] });
  const paths = ["sign-in/email", "sign-up/email", "reset-password", "change-password"].concat(
    ["change-email", "update-user", "admin/set-user-password", "phone-number/verify"],
    ["clipaha/account", "clipaha/add-names"],
  );
  const fields = ["email", "password", "newPassword", "newEmail", "username", "token", "pending"];
  const everywhere = (value) => Object.fromEntries(fields.map((field) => [field, value]));
  const odd = [1, {}, ["a"], "", "\0", "\ud800", "clipaha2:", "x".repeat(20_000)];
  const { token } = (await app.client.getSession()).data.session;
  const { name } = app.context.authCookies.sessionToken;
  const { makeSignature } = await import("better-auth/crypto");
  const session = `${name}=${token}.${encodeURIComponent(await makeSignature(token, app.context.secret))}`;
  const statuses = new Set();
  for (const cookie of ["", `${session}; better-auth.clipaha_move=damaged`]) {
    const headers = { cookie, origin: "http://localhost", "content-type": "application/json" };
    for (const path of paths) {
      for (const body of [null, 7, [], {}, ...odd.map(everywhere)]) {
        const init = { method: "POST", headers, body: JSON.stringify(body) };
        const answer = await app.auth.handler(
          new Request(`http://localhost/api/auth/${path}`, init),
        );
        statuses.add(answer.status < 500 ? answer.status : `${path} ${init.body.slice(0, 30)}`);
      }
    }
  }
  expect([...statuses].sort()).toEqual([200, 400, 401]);
});

test("a call in a form's encoding is hashed too", async () => {
  const app = await withAnn();
  const client = app.browser({ headers: { "Content-Type": "application/x-www-form-urlencoded" } });
  expect(await app.signIn(ANN.email, PASSWORD, client)).toBeNull();
  expectNoPassword(app);
});

test("a client whose server lacks the plug-in sends nothing", async () => {
  const app = await startApp(null);
  expect(await codeOf(app.client.signUp.email(ANN))).toBe("CLIPAHA_NO_SETTINGS");
  expectNoPassword(app);
});

test("a refusal in the page reaches the application's callbacks, as the server's would", async () => {
  const { client } = await startApp();
  const calls = [];
  const onRequest = () => void calls.push("request");
  const onError = ({ error }) => void calls.push(error.message);
  await client.signUp.email({ ...ANN, password: "password" }, { onRequest, onError });
  expect(calls).toEqual(["request", expect.stringContaining("too easy to guess")]);
});

describe("names", () => {
  const NEW_EMAIL = "anna@example.org";
  const openLink = (app) => app.auth.handler(new Request(app.mail.at(-1).url));

  test("a new address needs the password, and each signs in while it is the account's", async () => {
    const app = await withAnn();
    const { client } = app;
    const addName = (password) => codeOf(client.clipaha.addNames({ password, pending: NEW_EMAIL }));
    const change = () => codeOf(client.changeEmail({ newEmail: NEW_EMAIL }));
    expect(await addName(NEW_PASSWORD)).toBe("INVALID_PASSWORD");
    expect(await change()).toBe("CLIPAHA_PASSWORD_NEEDED");
    expect([await addName(PASSWORD), await change()]).toEqual([null, null]);
    expect([await app.signIn(ANN.email), await app.signIn(NEW_EMAIL)]).toEqual([null, WRONG]);
    await openLink(app);
    expect([await app.signIn(ANN.email), await app.signIn(NEW_EMAIL)]).toEqual([WRONG, null]);
    expect(await app.signIn("ann")).toBeNull();
    expectNoPassword(app);
  });

  test("a link to an address that a new password has dropped changes nothing", async () => {
    const app = await withAnn();
    await app.client.clipaha.addNames({ password: PASSWORD, pending: NEW_EMAIL });
    await app.client.changeEmail({ newEmail: NEW_EMAIL });
    await app.client.changePassword({ currentPassword: PASSWORD, newPassword: NEW_PASSWORD });
    expect(await (await openLink(app)).json()).toMatchObject({ code: "CLIPAHA_PASSWORD_NEEDED" });
    expect(await app.signIn(ANN.email, NEW_PASSWORD)).toBeNull();
  });

  test("a new username needs the password, and another spelling or field does not", async () => {
    const app = await withAnn();
    const update = (fields) => codeOf(app.client.updateUser(fields));
    expect(await update({ name: "Anna", username: "ANN" })).toBeNull();
    expect(await update({ username: "anna" })).toBe("CLIPAHA_PASSWORD_NEEDED");
    await app.client.clipaha.addNames({ password: PASSWORD, pending: "Anna" });
    expect([await update({ username: "anna" }), await app.signIn("anna")]).toEqual([null, null]);
  });

  test("a client with a bearer token is held to the same", async () => {
    const app = await withAnn({ plugins: [bearer()] });
    const { token } = (await app.client.getSession()).data.session;
    const client = app.browser({ auth: { type: "Bearer", token } });
    const rename = () => codeOf(client.updateUser({ username: "anna" }));
    expect(await rename()).toBe("CLIPAHA_PASSWORD_NEEDED");
    await client.clipaha.addNames({ password: PASSWORD, pending: "anna" });
    expect(await rename()).toBeNull();
    await client.changePassword({ currentPassword: PASSWORD, newPassword: NEW_PASSWORD });
    expect(await app.signIn("anna", NEW_PASSWORD)).toBeNull();
  });

  test("a username that the server takes from displayUsername is covered", async () => {
    const app = await withAnn({}, { username: undefined, displayUsername: "Annie" });
    expect(await app.signIn("annie")).toBeNull();
  });

  test("after an admin's rename, the next sign-in covers the name, or else only a reset", async () => {
    const app = await withAnn();
    const { id } = await app.userOf();
    const rename = (names) => app.context.internalAdapter.updateUser(id, names);
    const missing = async () => (await app.client.clipaha.account()).data.missing;
    await rename({ email: NEW_EMAIL });
    expect(await missing()).toEqual([NEW_EMAIL]);
    expect([await app.signIn("ann"), await app.signIn(NEW_EMAIL)]).toEqual([null, null]);
    expect(await missing()).toEqual([]);

    await rename({ email: "a@example.net", username: "anna" });
    expect(await missing()).toEqual(["a@example.net", "anna"]);
    expect(await codeOf(app.client.clipaha.addNames(ANN))).toBe("CLIPAHA_RESET_NEEDED");
  });

  test("a credential for one of the account's former names opens nothing", async () => {
    const app = await withAnn();
    await app.context.internalAdapter.updateUser((await app.userOf()).id, { username: "anna" });
    const password = await makeCredential({ ...SITE, username: "ann", password: PASSWORD });
    expect(await app.signIn(ANN.email, password)).toBe(WRONG);
  });
});

describe("other plug-ins", () => {
  afterEach(() => jest.restoreAllMocks());

  test.each([
    ["after it, with no choice", {}, { plugins: [haveIBeenPwned()] }],
    ["before it", { checkPasswords: true }, { before: [haveIBeenPwned()] }],
  ])("haveIBeenPwned %s stops start-up", async (_, options, more) => {
    await expect(startApp(options, more)).rejects.toThrow(/List clipaha\(\) before it/);
  });

  test("with checkPasswords, haveIBeenPwned gets the new password, and scrypt does not", async () => {
    // The SHA-1 of PASSWORD is ABF7AAD6438836DBE526AA231ABDE2D0EEF74D42.
    const breached = async () => new Response("AD6438836DBE526AA231ABDE2D0EEF74D42:130\r\n");
    jest.spyOn(globalThis, "fetch").mockImplementation(breached);
    const app = await startApp({ checkPasswords: true }, { plugins: [haveIBeenPwned()] });
    const signUp = (password) => codeOf(app.client.signUp.email({ ...ANN, password }));
    expect(await signUp(PASSWORD)).toBe("PASSWORD_COMPROMISED");
    const unshown = { ...SITE, username: ANN.email, password: PASSWORD, purpose: "new" };
    expect(await signUp(await makeCredential(unshown))).toBe("CLIPAHA_REFUSED");
    expect(await signUp(NEW_PASSWORD)).toBeNull();
    app.requests.length = 0;
    expect(await app.signIn(ANN.email, NEW_PASSWORD)).toBeNull();
    expectNoPassword(app);
  });

  test("two-factor asks for the password as before", async () => {
    const app = await withAnn({ plugins: [twoFactor({ skipVerificationOnEnable: true })] });
    for (const call of ["enable", "getTotpUri", "generateBackupCodes", "disable"]) {
      const ask = (password) => codeOf(app.client.twoFactor[call]({ password }));
      expect([await ask(NEW_PASSWORD), await ask(PASSWORD)]).toEqual(["INVALID_PASSWORD", null]);
    }
    expectNoPassword(app);
  });

  test("an admin creates a user and sets a password, and nobody else learns the names", async () => {
    const app = await withAnn({ plugins: [admin()] });
    const bob = { ...ANN, email: "bob@example.com", data: { username: "bob" } };
    const setRole = async (role) =>
      app.context.internalAdapter.updateUser((await app.userOf()).id, { role });
    await setRole("admin");
    const { data } = await app.client.admin.createUser(bob);
    expect(await app.signIn("bob")).toBeNull();
    const set = () =>
      app.client.admin.setUserPassword({ userId: data.user.id, newPassword: NEW_PASSWORD });
    expect(await codeOf(set())).toBeNull();
    expect(await app.signIn("bob", NEW_PASSWORD)).toBeNull();
    await setRole("user");
    expect((await set()).error).not.toHaveProperty("names");
    expectNoPassword(app);
  });

  test("a reset by a code covers every name, and a wrong code learns none", async () => {
    let otp;
    const send = async (message) => void (otp = message.otp ?? message.code);
    const plugins = [
      emailOTP({ sendVerificationOTP: send }),
      phoneNumber({ sendOTP: send, sendPasswordResetOTP: send }),
    ];
    const phone = { phoneNumber: "+15550100" };
    const app = await withAnn({ plugins });
    await app.client.phoneNumber.sendOtp(phone);
    const addPhone = () =>
      codeOf(app.client.phoneNumber.verify({ ...phone, code: otp, updatePhoneNumber: true }));
    expect(await addPhone()).toBe("CLIPAHA_PASSWORD_NEEDED");
    await app.client.clipaha.addNames({ password: PASSWORD, pending: phone.phoneNumber });
    expect(await addPhone()).toBeNull();

    const client = app.browser();
    await client.emailOtp.requestPasswordReset({ email: ANN.email });
    const reset = (otp) => client.emailOtp.resetPassword({ ...ANN, otp, password: NEW_PASSWORD });
    expect((await reset("wrong")).error).not.toHaveProperty("names");
    expect(await codeOf(reset(otp))).toBeNull();
    expect(
      await codeOf(client.signIn.phoneNumber({ ...phone, password: NEW_PASSWORD })),
    ).toBeNull();

    await client.phoneNumber.requestPasswordReset(phone);
    await client.phoneNumber.resetPassword({ ...phone, otp, newPassword: PASSWORD });
    expect(await app.signIn("ann")).toBeNull();
    expectNoPassword(app);
  });

  test("a user who signed in without a password is given one by the server's own call", async () => {
    let otp;
    const sendVerificationOTP = async (message) => void (otp = message.otp);
    const app = await startApp({}, { plugins: [emailOTP({ sendVerificationOTP })] });
    const { api } = app.auth;
    await api.sendVerificationOTP({ body: { email: ANN.email, type: "sign-in" } });
    const session = await api.signInEmailOTP({ body: { ...ANN, otp }, returnHeaders: true });
    const headers = { cookie: session.headers.getSetCookie()[0].split(";")[0] };
    async function setFor(username) {
      const options = { ...SITE, username, password: PASSWORD, purpose: "new" };
      return api.setPassword({ body: { newPassword: await makeCredential(options) }, headers });
    }
    await expect(setFor("bob@example.com")).rejects.toThrow("another name");
    await setFor(ANN.email);
    expect(await app.signIn(ANN.email)).toBeNull();
  });
});
