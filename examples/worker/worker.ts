import type { D1Database } from "@cloudflare/workers-types";
import { ClipahaError, Site } from "clipaha/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, getSignedCookie, setCookie, setSignedCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { type Account, addAccount, createTable, findAccount, updateAccount } from "./accounts.ts";
import { homePage, loginPage, passwordPage, registerPage } from "./pages.tsx";

interface Env {
  Bindings: { DB: D1Database; ASSETS: { fetch: typeof fetch }; SESSION_SECRET: string };
}

const COOKIE = { httpOnly: true, sameSite: "Lax" } as const;

const site = new Site({ id: "localhost", level: "medium" });
const app = new Hono<Env>();

// The header lets clipaha-frame.html hash on every core, for pages that are not isolated.
app.get("/:file{clipaha.+}", async (c) => {
  const asset = await c.env.ASSETS.fetch(c.req.raw);
  const response = new Response(asset.body, asset);
  response.headers.set("Document-Isolation-Policy", "isolate-and-credentialless");
  return response;
});
app.use(csrf(), bodyLimit({ maxSize: 64 * 1024 }), async (c, next) => {
  await createTable(c.env.DB);
  await next();
});

/** Unlike `formData()`, this reads any body without throwing. */
const readForm = async (c: Context) => new URLSearchParams(await c.req.text());

async function signedInAccount(c: Context<Env>): Promise<Account | null> {
  const session = await getSignedCookie(c, c.env.SESSION_SECRET, "account");
  if (!session) return null;
  const [username, version] = JSON.parse(session) as [string, number];
  const account = await findAccount(c.env.DB, username);
  return account?.version === version ? account : null;
}

async function startSession(c: Context<Env>, { username, version }: Account): Promise<Response> {
  const session = JSON.stringify([username, version]);
  await setSignedCookie(c, "account", session, c.env.SESSION_SECRET, COOKIE);
  // The next page reports this to the extension, once.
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
  return (await addAccount(c.env.DB, username, await site.newRecord(fields)))
    ? c.redirect("/login", 303)
    : c.html(registerPage(site, { error: "That name is taken." }), 409);
});

app.get("/login", (c) => c.html(loginPage(site)));
app.post("/login", async (c) => {
  const fields = await readForm(c);
  const account = await findAccount(c.env.DB, site.username(fields.get("username")));
  // An unknown user is checked too, so that the answer takes as long.
  const record = await site.check(fields, account?.record);
  if (!account || !record) {
    const error = `The name or password is wrong. ${site.advice(fields)}`;
    return c.html(loginPage(site, { error, result: "rejected" }), 401);
  }
  if (record !== account.record) await updateAccount(c.env.DB, account, { record });
  return startSession(c, account);
});

app.on(["GET", "POST"], "/password", async (c) => {
  const account = await signedInAccount(c);
  if (!account) return c.redirect("/login", 303);
  if (c.req.method !== "POST") return c.html(passwordPage(site, account.username));
  const fields = await readForm(c);
  if (await site.check(fields, account.record)) {
    const record = await site.newRecord(fields, "new_hash");
    const version = account.version + 1;
    const changed = await updateAccount(c.env.DB, account, { record, version });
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

export default app;
