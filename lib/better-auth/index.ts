// The entry point of `clipaha/better-auth`: the server's half of the plug-in.
import { type AuthContext, BetterAuthError, type BetterAuthPlugin } from "better-auth";
import { APIError, createAuthMiddleware, isAPIError } from "better-auth/api";
import { hashPassword } from "better-auth/crypto";
import type { Site } from "../server/index.ts";
import { type Context, describeAccount, namesOf, textIn } from "./accounts.ts";
import { endpoints } from "./endpoints.ts";
import { type Attempt, ClipahaHasher, type ClipahaOptions, isCredential } from "./hasher.ts";
import { move, postponeMove } from "./moves.ts";
import { isSignIn, type Route, ROUTES } from "./protocol.ts";
import { guardRename, RENAMES } from "./renames.ts";

export type { ClipahaOptions };

export interface ClipahaPlugin {
  id: "clipaha";
  /** For the application's own hooks and tests, as in `site.read(ctx.body.password).plaintext`. */
  site: Site;
}

const WRAPPED =
  "A plug-in, such as haveIBeenPwned(), wraps the password hasher, and Clipaha keeps passwords " +
  "from the server. List clipaha() before it, with checkPasswords: true to send it new passwords, " +
  "or with checkPasswords: false to go without its checks.";

/** `auth.api.setPassword` has no path. */
function routeOf({ path = "", operationId }: { path?: string; operationId?: string }) {
  const setPassword: Route = { new: "newPassword", owner: "session" };
  return operationId === "setPassword" ? setPassword : ROUTES.get(path);
}

/** Puts our hasher innermost, and stops start-up rather than let a wrapper judge credentials. */
function install(context: AuthContext, hasher: ClipahaHasher, hasChosen: boolean): void {
  const ownHash = context.options.emailAndPassword?.password?.hash ?? hashPassword;
  if (context.password.hash !== ownHash) throw new BetterAuthError(WRAPPED);
  let password = hasher.replace(context.password);
  Object.defineProperty(context, "password", {
    get: () => password,
    set(wrapper: typeof password) {
      if (wrapper.hash !== password.hash && !hasChosen) throw new BetterAuthError(WRAPPED);
      password = wrapper;
    },
  });
}

/** Resolves to the answer in place of better-auth's, if there is more to say. */
async function endSignIn(ctx: Context, hasher: ClipahaHasher, attempt: Attempt, answer: unknown) {
  const { site } = hasher;
  if (isAPIError(answer)) {
    if (answer.statusCode !== 401) return;
    await hasher.payForFailure(ctx.context, attempt);
    const posted = textIn(ctx, "password") ?? "";
    const isMoving = site.previousLevels.length > 0 || (await hasher.hasOldRecords(ctx.context));
    const advice = isMoving && isCredential(posted) && site.advice(posted);
    if (!advice) return;
    throw new APIError(answer.status, { ...answer.body, message: `${answer.message}. ${advice}` });
  }
  if (!attempt.opened) return;
  // The two-factor plug-in takes the session back, before this hook or after it.
  const user = ctx.context.newSession?.user;
  if (!user || user.twoFactorEnabled) return postponeMove(ctx, attempt.opened);
  const record = await move(ctx, site, user, attempt.opened);
  return { ...(answer as object), clipaha: describeAccount(site, namesOf(ctx, user), record) };
}

/**
 * Lets the browser hash passwords for better-auth: `betterAuth({ plugins: [clipaha({ id })] })`.
 * Throws a `ClipahaError` that names an option at fault.
 */
export function clipaha(options: ClipahaOptions): ClipahaPlugin {
  const hasher = new ClipahaHasher(options);
  /** By each sign-in's own `verify`. The objects around it are copied if a hook returns a context. */
  const signIns = new WeakMap<object, Attempt>();

  const plugin = {
    id: "clipaha",
    site: hasher.site,
    init(context) {
      install(context, hasher, options.checkPasswords !== undefined);
      // The hook below refuses early, but cannot see a session that another hook is about to add.
      const before = async (_: unknown, ctx: Context | null) => {
        if (ctx) await guardRename(ctx, hasher.site);
      };
      return { options: { databaseHooks: { user: { update: { before } } } } };
    },
    endpoints: endpoints(hasher),
    // It checks a password, so it has the limit of better-auth's /change-password.
    rateLimit: [{ pathMatcher: (path) => path === "/clipaha/add-names", window: 10, max: 3 }],
    hooks: {
      before: [
        {
          matcher: (ctx) => routeOf(ctx) !== undefined,
          handler: createAuthMiddleware(async (ctx) => {
            const route = routeOf(ctx) as Route;
            const attempt = await hasher.prepare(ctx, route);
            if (isSignIn(route)) signIns.set(ctx.context.password.verify, attempt);
          }),
        },
        {
          matcher: ({ path = "" }) => RENAMES.has(path),
          handler: createAuthMiddleware((ctx) => guardRename(ctx, hasher.site)),
        },
      ],
      after: [
        {
          matcher: ({ context }) => signIns.has(context.password.verify),
          handler: createAuthMiddleware((ctx) => {
            const attempt = signIns.get(ctx.context.password.verify) as Attempt;
            return endSignIn(ctx, hasher, attempt, ctx.context.returned);
          }),
        },
      ],
    },
  } satisfies BetterAuthPlugin & ClipahaPlugin;
  return plugin;
}
