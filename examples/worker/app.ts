// The site: registration, login and password change.
import { ClipahaError, Site } from "clipaha/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import type { Account, Accounts } from "./accounts.ts";
import { homePage, loginPage, type Outcome, passwordPage, registerPage } from "./pages.tsx";
import type { Sessions } from "./sessions.ts";

export interface AppBindings {
  accounts: Accounts;
  sessions: Sessions;
  /** Signs the cookies. */
  secret: string;
}

type AppContext = Context<{ Bindings: AppBindings }>;

const COOKIE = { httpOnly: true, sameSite: "Lax" } as const;

const site = new Site({ id: "localhost", level: "medium" });
export const app = new Hono<{ Bindings: AppBindings }>();
app.use(csrf(), bodyLimit({ maxSize: 64 * 1024 }));

/** Unlike `formData()`, this reads any body without throwing. */
const readForm = async (c: Context) => new URLSearchParams(await c.req.text());
const readCookie = async (c: AppContext, name: string) =>
  (await getSignedCookie(c, c.env.secret, name)) || "";

async function signedInAccount(c: AppContext): Promise<Account | undefined> {
  const session = c.env.sessions.find(await readCookie(c, "session"));
  const account = session && c.env.accounts.find(session.username);
  return account?.version === session?.version ? account : undefined;
}

/** Every POST ends in a redirect, so that Back and reload never send it again. */
async function redirect(c: AppContext, path: string, outcome?: Outcome): Promise<Response> {
  if (outcome) await setSignedCookie(c, "outcome", JSON.stringify(outcome), c.env.secret, COOKIE);
  return c.redirect(path, 303);
}

async function takeOutcome(c: AppContext): Promise<Outcome> {
  const outcome = await readCookie(c, "outcome");
  if (outcome) deleteCookie(c, "outcome");
  return JSON.parse(outcome || "{}") as Outcome;
}

async function signIn(c: AppContext, account: Account): Promise<Response> {
  await setSignedCookie(c, "session", c.env.sessions.start(account), c.env.secret, COOKIE);
  return redirect(c, "/", { result: "accepted" });
}

app.get("/", async (c) =>
  c.html(homePage((await signedInAccount(c))?.username, await takeOutcome(c))),
);

app.get("/register", async (c) => c.html(registerPage(site, await takeOutcome(c))));
app.post("/register", async (c) => {
  const fields = await readForm(c);
  const username = site.username(fields.get("username"));
  const names = [username];
  c.env.accounts.add(username, await site.newRecord(fields, { names }));
  // This also holds for a second press. If you limit failed logins, count a failure here as one.
  return (await site.check(fields, c.env.accounts.find(username)?.record, { names }))
    ? redirect(c, "/login")
    : redirect(c, "/register", { error: "That name is taken." });
});

app.get("/login", async (c) => c.html(loginPage(site, await takeOutcome(c))));
app.post("/login", async (c) => {
  const fields = await readForm(c);
  const fault = site.fault(fields);
  if (fault) throw fault;
  const username = site.username(fields.get("username"));
  const account = c.env.accounts.find(username);
  // An unknown user is checked too, so that the answer takes as long.
  const record = await site.check(fields, account?.record, { names: [username] });
  if (!account || !record) {
    const error = `The name or password is wrong. ${site.advice(fields)}`;
    return redirect(c, "/login", { error, result: "rejected" });
  }
  if (record !== account.record) c.env.accounts.update(account, record);
  return signIn(c, account);
});

app.get("/password", async (c) => {
  const account = await signedInAccount(c);
  if (!account) return redirect(c, "/login");
  return c.html(passwordPage(site, account.username, await takeOutcome(c)));
});
app.post("/password", async (c) => {
  const session = c.env.sessions.find(await readCookie(c, "session"));
  if (!session) return redirect(c, "/login");
  const fields = await readForm(c);
  const names = [session.username];
  const record = await site.newRecord(fields, "new_hash", { names });
  const account = await signedInAccount(c);
  if (account && (await site.check(fields, account.record, { names }))) {
    c.env.accounts.update(account, record, account.version + 1);
  }
  // A second press comes with the session that the first has ended, and finds the work done.
  const changed = c.env.accounts.find(session.username);
  return changed?.version === session.version + 1 &&
    (await site.check(fields, changed.record, "new_hash", { names }))
    ? signIn(c, changed)
    : redirect(c, "/password", { error: "The current password is wrong.", result: "rejected" });
});

app.post("/logout", async (c) => {
  c.env.sessions.end(await readCookie(c, "session"));
  deleteCookie(c, "session");
  return redirect(c, "/");
});

app.onError((error, c) => {
  if ("getResponse" in error) return error.getResponse();
  if (!(error instanceof ClipahaError)) throw error;
  return redirect(c, c.req.path, { error: error.message });
});
