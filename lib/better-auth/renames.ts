// A name is part of its password's hash. So a user may take a new one only if the record covers it.
import type { User } from "better-auth";
import { verifyJWT } from "better-auth/crypto";
import type { Site } from "../server/index.ts";
import { isLegacy } from "../server/legacy-check.ts";
import { bodyOf, type Context, findOwner, namesOf, recordOf, textIn } from "./accounts.ts";
import { refusal } from "./hasher.ts";

type Rename = (ctx: Context) => Promise<[user: User | null, newNames: string[]]>;

/** `changes` are the columns that a signed-in user's request would set. */
const ownRename =
  (changes: (ctx: Context) => object | null): Rename =>
  async (ctx) => {
    const names = namesOf(ctx, changes(ctx));
    return [names.length > 0 ? await findOwner(ctx, "session") : null, names];
  };

const newEmail = ownRename((ctx) => ({ email: textIn(ctx, "newEmail") }));

/** A new password, or a move, may have dropped the address since its link was sent. */
const confirmedEmail: Rename = async (ctx) => {
  const token = String((ctx.query as { token?: string } | undefined)?.token);
  const link = await verifyJWT<{ email: string; updateTo?: string }>(token, ctx.context.secret);
  if (!link?.updateTo) return [null, []];
  const found = await ctx.context.internalAdapter.findUserByEmail(link.email);
  return [found?.user ?? null, [link.updateTo]];
};

export const RENAMES = new Map<string, Rename>([
  ["/change-email", newEmail],
  ["/email-otp/request-email-change", newEmail],
  ["/email-otp/change-email", newEmail],
  ["/verify-email", confirmedEmail],
  ["/update-user", ownRename((ctx) => ({ ...bodyOf(ctx), email: null }))],
  [
    "/phone-number/verify",
    ownRename((ctx) =>
      bodyOf(ctx).updatePhoneNumber ? { phoneNumber: bodyOf(ctx).phoneNumber } : null,
    ),
  ],
]);

export async function guardRename(ctx: Context, site: Site): Promise<void> {
  const [user, asked = []] = (await RENAMES.get(ctx.path)?.(ctx)) ?? [];
  const record = user && (await recordOf(ctx, user));
  // An old record knows no names, and an account without a password has none to lose.
  if (!record || isLegacy(record)) return;
  const present = namesOf(ctx, user);
  const missing = site.missingNames(record, [...present, ...asked]);
  if (asked.some((name) => !present.includes(name) && missing.includes(name))) {
    throw refusal({
      code: "CLIPAHA_PASSWORD_NEEDED",
      message:
        "Your password would not work with the new name. Ask for the change again, with your password.",
    });
  }
}
