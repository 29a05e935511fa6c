// Stores a moved user's record, once every factor has passed. The server cannot tell whether the
// hash beside a right plaintext is right too, so a password alone must not be enough to replace it.
import type { User } from "better-auth";
import { symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";
import type { Site } from "../server/index.ts";
import { type Context, namesOf, replaceRecord } from "./accounts.ts";

interface Move {
  from: string;
  to: string;
}

/** As long as the two-factor plug-in waits for a code by default. */
const WAIT_SECONDS = 600;

const cookieOf = (ctx: Context) =>
  ctx.context.createAuthCookie("clipaha_move", { maxAge: WAIT_SECONDS });

/** Resolves to the record that the user now has. A move never takes a login name away. */
export async function move(ctx: Context, site: Site, user: User, { from, to }: Move) {
  const isWhole = to !== from && site.missingNames(to, namesOf(ctx, user)).length === 0;
  return isWhole && (await replaceRecord(ctx, user, from, to)) ? to : from;
}

/** Leaves the move, encrypted, with the browser that has yet to pass a second factor. */
export async function postponeMove(ctx: Context, waiting: Move): Promise<void> {
  if (waiting.to === waiting.from) return;
  const { name, attributes } = cookieOf(ctx);
  const data = JSON.stringify(waiting);
  ctx.setCookie(name, await symmetricEncrypt({ key: ctx.context.secretConfig, data }), attributes);
}

export async function resumeMove(ctx: Context, site: Site, user: User): Promise<void> {
  const { name, attributes } = cookieOf(ctx);
  const data = ctx.getCookie(name);
  if (!data) return;
  ctx.setCookie(name, "", { ...attributes, maxAge: 0 });
  const waiting = await symmetricDecrypt({ key: ctx.context.secretConfig, data })
    .then((text) => JSON.parse(text) as Move)
    .catch(() => null);
  if (waiting) await move(ctx, site, user, waiting);
}
