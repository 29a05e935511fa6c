// One call of the auth client that carries a password, with the requests before it and after it.
import { eraseMark, hasMark, markOf, setMark } from "../form/marks.ts";
import { makeCredential } from "../index.ts";
import { readCredential } from "../scheme/credential.ts";
import { canonicalUsername, type Purpose } from "../scheme/index.ts";
import {
  type Account,
  isSignIn,
  lengthFault,
  namesIn,
  type Refusal,
  type Route,
  ROUTES,
  type Settings,
} from "./protocol.ts";

export type Body = Record<string, unknown>;

/** Posts to one of better-auth's routes, with the headers of the application's own call. */
export type Post = (path: string, body: Body) => Promise<Response>;

const PASSWORD_FIELD = /pass|confirm|repeat/i;

/** Ends the call with `response`, which the application sees as any other error of the server's. */
export class Refused extends Error {
  constructor(readonly response: Response) {
    super("The call was refused.");
  }

  static with(refusal: Refusal): Refused {
    return new Refused(Response.json(refusal, { status: 400, statusText: "Bad Request" }));
  }
}

/** A form may have made the credential already. Anything else is a typed password. */
function credentialIn(value: unknown) {
  try {
    return readCredential(String(value));
  } catch {
    return undefined;
  }
}

/** A user's id may be a number. */
const textOf = (value: unknown) =>
  typeof value === "string" || typeof value === "number" ? String(value) : "";

const jsonOf = async <T>(response: Response) =>
  Object(await response.clone().json().catch(Object)) as Partial<T>;

export class Exchange {
  constructor(
    private readonly settings: Settings,
    private readonly post: Post,
    private readonly signal?: AbortSignal,
  ) {}

  /** Sends `body` with a credential in place of each typed password. */
  async send(path: string, body: Body): Promise<Response> {
    const route = ROUTES.get(path) as Route;
    if (![route.current, route.new].some((field) => this.#typed(body, field))) {
      return this.post(path, body);
    }
    const account = await this.#accountFor(route, body);
    const hashed = { ...body, ...(await this.#current(path, route, body, account)) };
    const sendFor = async (names: string[]) =>
      this.post(path, { ...hashed, ...(await this.#new(route, body, names)) });

    const response = await sendFor(account.names);
    // Where only the server knows all of a user's names, it tells them once it has checked the code.
    const { names } = await jsonOf<Refusal>(response);
    const differ = !response.ok && names && names.join() !== account.names.join();
    return differ ? sendFor(names) : response;
  }

  /**
   * Follows a sign-in that the server has accepted. If the record leaves a name out, the password is
   * still at hand to cover it. Resolves to whether the user has moved.
   */
  async afterSignIn(response: Response, posted?: unknown): Promise<boolean> {
    const answer = await jsonOf<{ clipaha: Account; twoFactorRedirect: boolean }>(response);
    if (answer.twoFactorRedirect) return false;
    let account = answer.clipaha ?? (await this.#ask({}));
    const credential = credentialIn(posted);
    const password = credential ? credential.plaintext : posted;
    if (password && account.missing.length > 0) {
      const covered = await this.send("/clipaha/add-names", { password });
      if (covered.ok) account = (await covered.json()) as Account;
    }
    if (account.moved && this.#isMoving()) {
      for (const name of account.names) setMark(this.#markOf(name));
    }
    return account.moved;
  }

  #isMoving(): boolean {
    return this.settings.hasOldRecords || this.settings.previousLevels.length > 0;
  }

  #markOf(name: string): string {
    return markOf({ ...this.settings, username: canonicalUsername(name, this.settings.text) });
  }

  #typed(body: Body, field = ""): string | undefined {
    const value = body[field];
    return typeof value === "string" && !credentialIn(value) ? value : undefined;
  }

  async #ask(body: Body): Promise<Account> {
    const response = await this.post("/clipaha/account", body);
    if (!response.ok) throw new Refused(response);
    return (await response.json()) as Account;
  }

  async #accountFor(route: Route, body: Body): Promise<Account> {
    const { owner } = route;
    if (owner === "session") return this.#ask({});
    if (owner === "token") return this.#ask({ token: body.token ?? "" });
    if (owner === "newUser") {
      const names = namesIn({ ...(body.data as object), ...body }, this.settings.nameFields);
      return { names, missing: [], moved: true };
    }
    const name = textOf(body[owner]);
    const mark = this.#markOf(name);
    const moved = hasMark(mark);
    if (isSignIn(route)) eraseMark(mark);
    return { names: [name], missing: [], moved };
  }

  async #current(path: string, route: Route, body: Body, account: Account): Promise<Body> {
    const password = this.#typed(body, route.current);
    if (!route.current || !password) return {};
    const { names, missing, moved } = account;
    const username = names.find((name) => !missing.includes(name));
    if (username === undefined) {
      const message = "Your password does not work with your present name. Reset your password.";
      throw Refused.with({ code: "CLIPAHA_RESET_NEEDED", message });
    }
    const { previousLevels, hasOldRecords } = this.settings;
    return {
      [route.current]: await this.#credential("current", password, {
        username,
        ...(path === "/clipaha/add-names" && { aliases: [...names, textOf(body.pending)] }),
        ...(!moved && { previousLevels, plaintext: hasOldRecords }),
      }),
    };
  }

  async #new(route: Route, body: Body, [username = "", ...aliases]: string[]): Promise<Body> {
    const password = this.#typed(body, route.new);
    if (!route.new || !password) return {};
    const plaintext = this.settings.checkPasswords;
    const credential = await this.#credential("new", password, { username, aliases, plaintext });
    // An application may pass its whole form, with the input that repeats the password.
    const fields = Object.keys(body).filter(
      (field) => field !== route.current && PASSWORD_FIELD.test(field) && body[field] === password,
    );
    return Object.fromEntries(fields.map((field) => [field, credential]));
  }

  #credential(purpose: Purpose, password: string, parts: { username: string } & Body) {
    const { settings, signal } = this;
    const fault = lengthFault(password, purpose === "new", settings);
    if (fault) throw Refused.with(fault);
    const { id, level, text } = settings;
    return makeCredential({ id, level, text, purpose, password, signal, ...parts });
  }
}
