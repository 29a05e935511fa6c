import { randomUUID } from "node:crypto";
import { ClipahaError, Site } from "clipaha/server";
import cookieSession from "cookie-session";
import express, { type ErrorRequestHandler, type Request, type Response } from "express";
import { endSession, findSession, startSession } from "./sessions.ts";
import { addUser, findUser, replaceRecord, type User } from "./users.ts";

/** What the next page says, once. */
interface Outcome {
  error?: string;
  /** How a login or a password change ended, for the page script and the extension. */
  result?: "accepted" | "rejected";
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
const cookieOf = (request: Request) => request.session as { token?: string; outcome?: Outcome };

function currentUser(request: Request): User | null {
  const session = findSession(cookieOf(request).token);
  const user = session && findUser(session.username);
  return user?.version === session?.version ? user : null;
}

/** Every POST ends in a redirect, so that Back and reload never send it again. */
function redirect(response: Response, path: string, outcome?: Outcome): void {
  cookieOf(response.req).outcome = outcome;
  response.redirect(303, path);
}

function render(response: Response, view: string): void {
  const cookie = cookieOf(response.req);
  const { outcome } = cookie;
  delete cookie.outcome;
  response.render(view, { user: currentUser(response.req), ...outcome });
}

function signIn(response: Response, user: User): void {
  cookieOf(response.req).token = startSession(user);
  redirect(response, "/", { result: "accepted" });
}

app.get("/", (_, response) => render(response, "home"));

app.get("/register", (_, response) => render(response, "register"));
app.post("/register", async (request, response) => {
  const fields = fieldsOf(request);
  const username = site.username(fields.username);
  const names = [username];
  addUser(username, await site.newRecord(fields, { names }));
  // This also holds for a second press. If you limit failed logins, count a failure here as one.
  if (await site.check(fields, findUser(username)?.record, { names })) redirect(response, "/login");
  else redirect(response, "/register", { error: "That name is taken." });
});

app.get("/login", (_, response) => render(response, "login"));
app.post("/login", async (request, response) => {
  const fields = fieldsOf(request);
  const fault = site.fault(fields);
  if (fault) throw fault;
  const username = site.username(fields.username);
  const user = findUser(username);
  // An unknown user is checked too, so that the answer takes as long.
  const record = await site.check(fields, user?.record, { names: [username] });
  if (user && record) {
    if (record !== user.record) replaceRecord(user, record);
    signIn(response, user);
  } else {
    const error = `The name or password is wrong. ${site.advice(fields)}`;
    redirect(response, "/login", { error, result: "rejected" });
  }
});

app.get("/password", (request, response) =>
  currentUser(request) ? render(response, "password") : redirect(response, "/login"),
);
app.post("/password", async (request, response) => {
  const session = findSession(cookieOf(request).token);
  if (!session) {
    redirect(response, "/login");
    return;
  }
  const fields = fieldsOf(request);
  const names = [session.username];
  const record = await site.newRecord(fields, "new_hash", { names });
  const user = currentUser(request);
  if (user && (await site.check(fields, user.record, { names }))) {
    replaceRecord(user, record, user.version + 1);
  }
  // A second press comes with the session that the first has ended, and finds the work done.
  const changed = findUser(session.username);
  if (
    changed?.version === session.version + 1 &&
    (await site.check(fields, changed.record, "new_hash", { names }))
  ) {
    signIn(response, changed);
  } else {
    const error = "The current password is wrong.";
    redirect(response, "/password", { error, result: "rejected" });
  }
});

app.post("/logout", (request, response) => {
  endSession(cookieOf(request).token);
  redirect(response, "/");
});

app.use(((error, request, response, next) => {
  if (error instanceof ClipahaError) redirect(response, request.path, { error: error.message });
  else next(error);
}) satisfies ErrorRequestHandler);

app.listen(Number(process.env.PORT ?? 8000), "127.0.0.1", (error) => {
  if (error) throw error;
});
