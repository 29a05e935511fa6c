// Finds users, their login names and their records in better-auth's tables.
import type { AuthContext, GenericEndpointContext, User } from "better-auth";
import { getSessionFromCtx } from "better-auth/api";
import type { Site } from "../server/index.ts";
import { type Account, type NameField, namesIn, type Route } from "./protocol.ts";

export type Context = GenericEndpointContext;

/** Hooks run before better-auth has validated the body, so it may be anything. */
export function bodyOf(ctx: { body?: unknown }): Record<string, unknown> {
  return Object(ctx.body) as Record<string, unknown>;
}

export function textIn(ctx: { body?: unknown }, field = ""): string | undefined {
  const value = bodyOf(ctx)[field];
  return typeof value === "string" ? value : undefined;
}

export function nameFields(context: AuthContext): NameField[] {
  const fields: NameField[] = ["email"];
  if (context.hasPlugin("username")) fields.push("username");
  if (context.hasPlugin("phone-number")) fields.push("phoneNumber");
  return fields;
}

export const namesOf = (ctx: Context, user: object | null): string[] =>
  namesIn(user, nameFields(ctx.context));

/** The user whom a request is about. It is read afresh, since a session may hold older names. */
export async function findOwner(ctx: Context, owner: Route["owner"]): Promise<User | null> {
  const { adapter, internalAdapter } = ctx.context;
  const value = textIn(ctx, owner) ?? "";
  const byId = (id?: string) => (id ? internalAdapter.findUserById(id) : null);
  switch (owner) {
    case "session":
      return byId((await getSessionFromCtx(ctx))?.user.id);
    case "token": {
      const token = value || (ctx.query as { token?: string } | undefined)?.token;
      const row = await internalAdapter.findVerificationValue(`reset-password:${token ?? ""}`);
      return row && row.expiresAt > new Date() ? byId(row.value) : null;
    }
    case "userId":
      return byId(String(bodyOf(ctx).userId));
    case "newUser":
      return { ...(bodyOf(ctx).data as object), ...bodyOf(ctx) } as User;
    case "email":
      return (await internalAdapter.findUserByEmail(value))?.user ?? null;
    default:
      return adapter.findOne({ model: "user", where: [{ field: owner, value }] });
  }
}

export async function recordOf(ctx: Context, user: User): Promise<string | undefined> {
  return (await ctx.context.internalAdapter.findCredentialAccount(user.id))?.password ?? undefined;
}

/** Writes only over the record that was read, so that it cannot undo a reset. Says if it wrote. */
export async function replaceRecord(ctx: Context, user: User, from: string, to: string) {
  const where = [
    { field: "userId", value: user.id },
    { field: "providerId", value: "credential" },
    { field: "password", value: from },
  ];
  const update = { password: to };
  return (await ctx.context.adapter.updateMany({ model: "account", where, update })) > 0;
}

export function describeAccount(site: Site, names: string[], record?: string): Account {
  // An account without a password has no record that could leave a name out.
  const missing = record ? site.missingNames(record, names) : [];
  return { names, missing, moved: site.hasMoved(record) };
}
