import { randomUUID } from "node:crypto";
import { ClipahaError, Site } from "clipaha/server";
import cookieSession from "cookie-session";
import express, { type ErrorRequestHandler, type Request, type Response } from "express";
import { addUser, findUser, replaceRecord, type User } from "./users.ts";

interface Session {
  username?: string;
  version?: number;
  /** Set by a login or a password change, for the next page to report to the extension. */
  accepted?: boolean;
}

const site = new Site({ id: "localhost", level: "medium" });
const app = express().set("view engine", "ejs");
app.locals.site = site;

// The header lets clipaha-frame.html hash on every core, for pages that are not isolated.
app.use(
  "/clipaha",
  express.static("node_modules/clipaha/dist", {
    setHeaders: (response) =>
      response.setHeader("Document-Isolation-Policy", "isolate-and-credentialless"),
  }),
);
app.use(express.urlencoded());
app.use(cookieSession({ secret: process.env.SESSION_SECRET ?? randomUUID(), sameSite: "lax" }));
app.use((request, response, next) => {
  const sender = request.get("Sec-Fetch-Site") ?? "same-origin";
  if (request.method === "POST" && sender !== "same-origin") response.sendStatus(403);
  else next();
});

// Express has no body for a request that is not a form.
const fieldsOf = (request: Request) => (request.body ?? {}) as Record<string, unknown>;
const sessionOf = (request: Request) => request.session as Session;

function currentUser(request: Request): User | null {
  const { username = "", version } = sessionOf(request);
  const user = findUser(username);
  return user?.version === version ? user : null;
}

function signIn(request: Request, response: Response, username: string, version: number): void {
  request.session = { username, version, accepted: true } satisfies Session;
  response.redirect(303, "/");
}

app.get("/", (request, response) => {
  const session = sessionOf(request);
  const result = session.accepted && "accepted";
  delete session.accepted;
  response.render("home", { user: currentUser(request), result });
});

app.get("/register", (_, response) => response.render("register"));
app.post("/register", async (request, response) => {
  const fields = fieldsOf(request);
  if (addUser(site.username(fields.username), await site.newRecord(fields))) {
    response.redirect(303, "/login");
  } else {
    response.status(409).render("register", { error: "That name is taken." });
  }
});

app.get("/login", (_, response) => response.render("login"));
app.post("/login", async (request, response) => {
  const fields = fieldsOf(request);
  const user = findUser(site.username(fields.username));
  // An unknown user is checked too, so that the answer takes as long.
  const record = await site.check(fields, user?.record);
  if (user && record) {
    if (record !== user.record) replaceRecord(user, record);
    signIn(request, response, user.username, user.version);
  } else {
    const error = `The name or password is wrong. ${site.advice(fields)}`;
    response.status(401).render("login", { error, result: "rejected" });
  }
});

app.all("/password", async (request, response) => {
  const user = currentUser(request);
  const fields = fieldsOf(request);
  if (!user) {
    response.redirect(303, "/login");
  } else if (request.method !== "POST") {
    response.render("password", { user });
  } else if (
    (await site.check(fields, user.record)) &&
    replaceRecord(user, await site.newRecord(fields, "new_hash"), user.version + 1)
  ) {
    signIn(request, response, user.username, user.version + 1);
  } else {
    const error = "The current password is wrong.";
    response.status(401).render("password", { user, error, result: "rejected" });
  }
});

app.post("/logout", (request, response) => {
  request.session = null;
  response.redirect(303, "/");
});

app.use(((error, request, response, next) => {
  if (!(error instanceof ClipahaError)) next(error);
  else response.status(400).render("home", { user: currentUser(request), error: error.message });
}) satisfies ErrorRequestHandler);

app.listen(Number(process.env.PORT ?? 8000), "127.0.0.1", (error) => {
  if (error) throw error;
});
