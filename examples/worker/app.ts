// The site: registration, login and password change.
import { ClipahaError, Site } from "clipaha/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, getSignedCookie, setCookie, setSignedCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import type { Account, Accounts } from "./accounts.ts";
import { homePage, loginPage, passwordPage, registerPage } from "./pages.tsx";

export interface AppBindings {
  accounts: Accounts;
  /** Signs the session cookie. */
  secret: string;
}

type AppContext = Context<{ Bindings: AppBindings }>;

const COOKIE = { httpOnly: true, sameSite: "Lax" } as const;

const site = new Site({ id: "localhost", level: "medium" });
export const app = new Hono<{ Bindings: AppBindings }>();
app.use(csrf(), bodyLimit({ maxSize: 64 * 1024 }));

/** Unlike `formData()`, this reads any body without throwing. */
const readForm = async (c: Context) => new URLSearchParams(await c.req.text());

async function signedInAccount(c: AppContext): Promise<Account | null> {
  const session = await getSignedCookie(c, c.env.secret, "account");
  if (!session) return null;
  const [username, version] = JSON.parse(session) as [string, number];
  const account = c.env.accounts.find(username);
  return account?.version === version ? account : null;
}

async function startSession(c: AppContext, { username, version }: Account): Promise<Response> {
  const session = JSON.stringify([username, version]);
  await setSignedCookie(c, "account", session, c.env.secret, COOKIE);
  // The next page reads this cookie once, and tells the extension that the site accepted.
  setCookie(c, "accepted", "yes", COOKIE);
  return c.redirect("/", 303);
}

app.get("/", async (c) => {
  const result = deleteCookie(c, "accepted") ? "accepted" : undefined;
  return c.html(homePage((await signedInAccount(c))?.username, { result }));
});

app.get("/register", (c) => c.html(registerPage(site)));
app.post("/register", async (c) => {
  const fields = await readForm(c);
  const username = site.username(fields.get("username"));
  return c.env.accounts.add(username, await site.newRecord(fields))
    ? c.redirect("/login", 303)
    : c.html(registerPage(site, { error: "That name is taken." }), 409);
});

app.get("/login", (c) => c.html(loginPage(site)));
app.post("/login", async (c) => {
  const fields = await readForm(c);
  const account = c.env.accounts.find(site.username(fields.get("username")));
  // An unknown user is checked too, so that the answer takes as long.
  const record = await site.check(fields, account?.record);
  if (!account || !record) {
    const error = `The name or password is wrong. ${site.advice(fields)}`;
    return c.html(loginPage(site, { error, result: "rejected" }), 401);
  }
  if (record !== account.record) c.env.accounts.update(account, record);
  return startSession(c, account);
});

app.on(["GET", "POST"], "/password", async (c) => {
  const account = await signedInAccount(c);
  if (!account) return c.redirect("/login", 303);
  if (c.req.method !== "POST") return c.html(passwordPage(site, account.username));
  const fields = await readForm(c);
  if (await site.check(fields, account.record)) {
    const record = await site.newRecord(fields, "new_hash");
    const changed = c.env.accounts.update(account, record, account.version + 1);
    if (changed) return startSession(c, changed);
  }
  const error = "The current password is wrong.";
  return c.html(passwordPage(site, account.username, { error, result: "rejected" }), 401);
});

app.post("/logout", (c) => {
  deleteCookie(c, "account");
  return c.redirect("/", 303);
});

app.onError(async (error, c) => {
  if ("getResponse" in error) return error.getResponse();
  if (!(error instanceof ClipahaError)) throw error;
  return c.html(homePage((await signedInAccount(c))?.username, { error: error.message }), 400);
});
