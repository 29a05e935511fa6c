// The routes that the client half calls.
import { BASE_ERROR_CODES, type BetterAuthPlugin } from "better-auth";
import { APIError, createAuthEndpoint, sensitiveSessionMiddleware } from "better-auth/api";
import {
  bodyOf,
  describeAccount,
  findOwner,
  nameFields,
  namesOf,
  recordOf,
  replaceRecord,
  textIn,
} from "./accounts.ts";
import { type ClipahaHasher, refusal } from "./hasher.ts";
import { resumeMove } from "./moves.ts";
import type { Settings } from "./protocol.ts";

export function endpoints(hasher: ClipahaHasher): BetterAuthPlugin["endpoints"] {
  const { site } = hasher;
  const { id, level, text, previousLevels, checkPasswords } = site;
  return {
    clipahaSettings: createAuthEndpoint(
      "/clipaha/settings",
      { method: "GET", metadata: { noStore: true } },
      async ({ context }): Promise<Settings> => ({
        ...{ id, level, text, previousLevels, checkPasswords, ...context.password.config },
        attributes: site.attributes(),
        nameFields: nameFields(context),
        hasOldRecords: await hasher.hasOldRecords(context),
      }),
    ),

    /** About the signed-in user, or the holder of a reset `token`, which is not used up. */
    clipahaAccount: createAuthEndpoint("/clipaha/account", { method: "POST" }, async (ctx) => {
      const hasToken = bodyOf(ctx).token !== undefined;
      const user = await findOwner(ctx, hasToken ? "token" : "session");
      if (!user && hasToken) throw refusal(BASE_ERROR_CODES.INVALID_TOKEN);
      if (!user)
        throw new APIError("UNAUTHORIZED", { code: "UNAUTHORIZED", message: "Unauthorized" });
      if (!hasToken) await resumeMove(ctx, site, user);
      return describeAccount(site, namesOf(ctx, user), await recordOf(ctx, user));
    }),

    /** Makes the record cover the user's present names, and a `pending` one. */
    clipahaAddNames: createAuthEndpoint(
      "/clipaha/add-names",
      { method: "POST", use: [sensitiveSessionMiddleware] },
      async (ctx) => {
        const user = await findOwner(ctx, "session");
        const from = user && (await recordOf(ctx, user));
        if (!user || !from) throw refusal(BASE_ERROR_CODES.CREDENTIAL_ACCOUNT_NOT_FOUND);
        const names = namesOf(ctx, user);
        const wanted = { names: [...names, textIn(ctx, "pending")] };
        const to = await site.addNames(textIn(ctx, "password"), from, wanted);
        if (!to || !(await replaceRecord(ctx, user, from, to))) {
          throw refusal(BASE_ERROR_CODES.INVALID_PASSWORD);
        }
        return describeAccount(site, names, to);
      },
    ),
  };
}
