// Takes the place of better-auth's password hasher. A credential becomes a record, and with `legacy`
// a password in plain text goes to the application's own hasher, as it did before.
import { AsyncLocalStorage } from "node:async_hooks";
import type { AuthContext } from "better-auth";
import { APIError } from "better-auth/api";
import { ClipahaError, CREDENTIAL_PREFIX } from "../scheme/index.ts";
import { Site, type SiteOptions } from "../server/index.ts";
import { isLegacy } from "../server/legacy-check.ts";
import { type Context, findOwner, namesOf, textIn } from "./accounts.ts";
import { OldRecords } from "./old-records.ts";
import { isSignIn, lengthFault, type Refusal, type Route } from "./protocol.ts";

/** better-auth stores names in lower case, so a hash must not depend on how one was typed. */
const FIXED = { text: "standard", typedNames: true } as const;

export interface ClipahaOptions extends Omit<SiteOptions, "legacy" | "decoy" | keyof typeof FIXED> {
  /** Moves the users whom the application already has, each at their next login. */
  legacy?: boolean;
}

type Hasher = AuthContext["password"];

/** What one request's password check has done. */
export interface Attempt {
  began: number;
  /** Whether the application's own hasher has run. */
  paid: boolean;
  /** The record that the credential opened, and the one to keep. */
  opened?: { from: string; to: string };
}

/** better-auth hashes an unknown user's password to pass the time. This opens for nobody. */
const UNUSABLE = "!";
/** Never checked: `payForFailure` stands in for it, also where better-auth calls no hasher. */
const DECOY = "decoy";
/** With no slow hash to hide them, better-auth's look-ups would show whether they found a user. */
const SHORTEST_FAILURE_MS = 50;

const PLAIN_TEXT: Refusal = {
  code: "CLIPAHA_PLAIN_TEXT",
  message: "The password was sent as plain text. The auth client needs clipahaClient().",
};

export const isCredential = (posted: string): boolean => posted.startsWith(CREDENTIAL_PREFIX);
export const refusal = (body: Refusal): Error => new APIError("BAD_REQUEST", { ...body });

async function refusingFaults<T>(work: () => T | Promise<T>, names?: string[]): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ClipahaError)) throw error;
    throw refusal({ code: "CLIPAHA_REFUSED", message: error.message, names });
  }
}

export class ClipahaHasher {
  readonly site: Site;
  readonly #oldRecords = new OldRecords();
  /** Set while a new password is shown to the plug-ins that wrap the hasher, and not hashed. */
  readonly #judging = new AsyncLocalStorage<boolean>();
  #own!: Hasher;

  constructor({ legacy, ...options }: ClipahaOptions) {
    const checkOld = (hash: string, password: string) =>
      hash !== DECOY && this.#own.verify({ hash, password });
    const moving = legacy ? { legacy: checkOld, decoy: DECOY } : {};
    this.site = new Site({ ...options, ...moving, ...FIXED });
  }

  /** Returns the hasher for callers that know no user, in place of the application's `own`. */
  replace(own: Hasher): Hasher {
    const { site } = this;
    this.#own = own;
    return {
      ...own,
      hash: async (posted) => {
        if (this.#judging.getStore()) return UNUSABLE;
        if (isCredential(posted)) {
          return refusingFaults(() =>
            site.read(posted).purpose === "current" ? UNUSABLE : site.newRecord(posted),
          );
        }
        if (!site.legacy) throw refusal(PLAIN_TEXT);
        this.#oldRecords.added();
        return own.hash(posted);
      },
      verify: async ({ hash, password }) =>
        isCredential(password)
          ? (await site.check(password, hash)) !== null
          : Boolean(site.legacy) && isLegacy(hash) && own.verify({ hash, password }),
    };
  }

  /** Refuses what is at fault whoever the user is. Then gives the request a hasher of its own. */
  async prepare(ctx: Context, route: Route): Promise<Attempt> {
    const shared = ctx.context.password;
    const fields = [route.current, route.new];
    const hasCredential = fields.some((field) => isCredential(textIn(ctx, field) ?? ""));
    for (const field of fields) {
      const posted = textIn(ctx, field);
      if (posted === undefined) continue;
      const isNew = field === route.new;
      const password = await this.#passwordIn(posted, isNew);
      const fault =
        hasCredential && password !== undefined && lengthFault(password, isNew, shared.config);
      if (fault) throw refusal(fault);
    }

    const attempt: Attempt = { began: performance.now(), paid: false };
    ctx.context.password = {
      ...shared,
      ...(hasCredential && { config: { minPasswordLength: 0, maxPasswordLength: Infinity } }),
      hash: async (posted) => {
        if (!route.new) return UNUSABLE;
        return isCredential(posted)
          ? this.#newRecord(ctx, route, posted, shared)
          : shared.hash(posted);
      },
      verify: ({ hash, password }) => this.#verify(ctx, route, attempt, hash, password, shared),
    };
    return attempt;
  }

  async hasOldRecords(context: AuthContext): Promise<boolean> {
    return Boolean(this.site.legacy) && this.#oldRecords.exist(context);
  }

  /** While old records exist, every failed login costs one run of their hasher. None is quick. */
  async payForFailure(context: AuthContext, attempt: Attempt): Promise<void> {
    if ((await this.hasOldRecords(context)) && !attempt.paid) await this.#own.hash(DECOY);
    const left = attempt.began + SHORTEST_FAILURE_MS - performance.now();
    if (left > 0) await new Promise((resolve) => setTimeout(resolve, left));
  }

  /** Resolves to the password itself, if it was sent. */
  async #passwordIn(posted: string, isNew: boolean): Promise<string | undefined> {
    if (!isCredential(posted)) {
      if (posted && !this.site.legacy) throw refusal(PLAIN_TEXT);
      return posted;
    }
    return refusingFaults(() => {
      const { purpose, plaintext } = this.site.read(posted, "password");
      if (isNew && purpose !== "new") {
        throw new ClipahaError("invalid-input", "A new password was hashed as a current one.");
      }
      return plaintext;
    });
  }

  /** better-auth asks only once it has checked the caller's right, so the names can be told. */
  async #newRecord(ctx: Context, route: Route, posted: string, shared: Hasher): Promise<string> {
    const { site } = this;
    const names = namesOf(ctx, await findOwner(ctx, route.owner));
    const record = await refusingFaults(() => site.newRecord(posted, "password", { names }), names);
    const { plaintext } = site.read(posted);
    if (site.checkPasswords && plaintext) await this.#judging.run(true, shared.hash, plaintext);
    return record;
  }

  async #verify(
    ctx: Context,
    route: Route,
    attempt: Attempt,
    record: string,
    posted: string,
    shared: Hasher,
  ): Promise<boolean> {
    const { site } = this;
    if (!isCredential(posted)) {
      attempt.paid = isLegacy(record);
      if (!attempt.paid) ctx.context.logger.warn(`This user has moved. ${PLAIN_TEXT.message}`);
      return shared.verify({ hash: record, password: posted });
    }
    attempt.paid = isLegacy(record) && Boolean(site.read(posted).plaintext);
    const names = isSignIn(route)
      ? [textIn(ctx, route.owner)]
      : namesOf(ctx, await findOwner(ctx, route.owner));
    const kept = await site.check(posted, record, { names });
    if (kept) attempt.opened = { from: record, to: kept };
    return kept !== null;
  }
}
