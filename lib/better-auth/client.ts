// The entry point of `clipaha/better-auth/client`: it puts credentials in place of the passwords in
// the auth client's requests, so that the application's calls stay as they are.
import type { BetterAuthClientPlugin } from "better-auth/client";
import { attach, ClipahaError, credentials, report } from "../index.ts";
import { type Body, Exchange, type Post, Refused } from "./exchange.ts";
import { type Account, isSignIn, type Refusal, ROUTES, type Settings } from "./protocol.ts";

export type { Account };

type Answer<Data> =
  { data: Data; error: null } | { data: null; error: Refusal & { status: number } };

/** What the plug-in adds to the auth client, as `authClient.clipaha`. */
export interface ClipahaActions {
  /** Tells the names of the signed-in user, or of the holder of a reset `token`, which stays valid. */
  account: (options?: { token?: string }) => Promise<Answer<Account>>;
  /** Makes the password work with each of the signed-in user's names, and with a `pending` one. */
  addNames: (options: { password: string; pending?: string }) => Promise<Answer<Account>>;
  /** Opts a form in with the server's settings, so that the extension can fill it. */
  attach: (form: HTMLFormElement) => Promise<void>;
  /** Resolves to the form's name and credentials. The call that sends them reports its result. */
  credentials: (form: HTMLFormElement) => Promise<Record<string, string>>;
}

type GetActions = NonNullable<BetterAuthClientPlugin["getActions"]>;

export interface ClipahaClientPlugin {
  id: "clipaha";
  fetchPlugins: NonNullable<BetterAuthClientPlugin["fetchPlugins"]>;
  getActions: (...parts: Parameters<GetActions>) => { clipaha: ClipahaActions };
}

type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

const SETTINGS = "/clipaha/settings";
/** These end a sign-in that waited for a second factor. */
const SECOND_FACTOR = /^\/two-factor\/verify-/;

const NO_SETTINGS: Refusal = {
  code: "CLIPAHA_NO_SETTINGS",
  message: "The site did not say how to hash the password, so nothing was sent. Try again later.",
};

/** An application may have asked for a form's encoding in place of JSON. */
function fieldsOf(body: RequestInit["body"]): Body {
  return typeof body === "string" && body.startsWith("{")
    ? (JSON.parse(body) as Body)
    : Object.fromEntries(new URLSearchParams((body ?? "") as string));
}

function optIn(form: HTMLFormElement, settings: Settings): void {
  for (const [name, value] of Object.entries(settings.attributes)) form.setAttribute(name, value);
  for (const input of form.querySelectorAll("[data-clipaha-name]")) {
    const isNew = input.matches("[autocomplete~=new-password]");
    const wanted = isNew ? settings.checkPasswords : settings.hasOldRecords;
    input.toggleAttribute("data-clipaha-plaintext", wanted);
    if (isNew) input.setAttribute("minlength", String(settings.minPasswordLength));
  }
  attach(form);
}

/** Hashes passwords for `clipaha()` on the server: `createAuthClient({ plugins: [clipahaClient()] })`. */
export function clipahaClient(): ClipahaClientPlugin {
  /** Kept until a call fails, which it may do because they have changed. */
  let settings: Settings | undefined;
  /** The form that made the last credentials, until they are sent. */
  let made: { form: HTMLFormElement; values: unknown[] } | undefined;

  async function call(path: string, send: Fetch, url: URL, init: RequestInit): Promise<Response> {
    const base = url.origin + url.pathname.slice(0, -path.length);
    const headers = new Headers(init.headers);
    headers.set("Content-Type", "application/json");
    const post: Post = (to, body) =>
      send(to === path ? url : base + to, { ...init, headers, body: JSON.stringify(body) });
    if (!settings) {
      const answer = await send(base + SETTINGS, { ...init, method: "GET", body: null });
      if (!answer.ok) throw Refused.with(NO_SETTINGS);
      settings = (await answer.json()) as Settings;
    }
    const exchange = new Exchange(settings, post, init.signal ?? undefined);
    const token = url.searchParams.get("token") ?? undefined;
    const body: Body = { token, ...fieldsOf(init.body) };
    const route = ROUTES.get(path);
    const posted = body[route?.current ?? route?.new ?? ""];
    const form = made?.values.includes(posted) ? made.form : undefined;
    if (form) made = undefined;

    const response = await (route ? exchange.send(path, body) : post(path, body));
    if (!response.ok) settings = undefined;
    const hasSignedIn = response.ok && (!route || isSignIn(route));
    // The user is in whatever happens next, and the next sign-in tries again.
    const moved = hasSignedIn && (await exchange.afterSignIn(response, posted).catch(() => false));
    const isRejected = response.status === (route && isSignIn(route) ? 401 : 400);
    if (form && (response.ok || isRejected)) {
      report(form, response.ok, { moved: moved || Boolean(route?.new) });
    }
    return response;
  }

  const hashing = (path: string, send: Fetch): Fetch => {
    return async (url, init = {}) => {
      try {
        return await call(path, send, new URL(url as string | URL), init);
      } catch (error) {
        init.signal?.throwIfAborted();
        if (error instanceof Refused) return error.response;
        if (!(error instanceof ClipahaError)) throw error;
        const code = `CLIPAHA_${(error.key ?? error.code).toUpperCase().replaceAll("-", "_")}`;
        return Refused.with({ code, message: error.message }).response;
      }
    };
  };

  return {
    id: "clipaha",
    fetchPlugins: [
      {
        id: "clipaha",
        name: "Clipaha",
        // Hashing inside the fetch keeps it between the application's onRequest and onResponse.
        init(url, options) {
          if (!ROUTES.has(url) && !SECOND_FACTOR.test(url)) return { url, options };
          const customFetchImpl = hashing(url, options?.customFetchImpl ?? fetch);
          return { url, options: { ...options, customFetchImpl } };
        },
      },
    ],
    getActions($fetch) {
      const ask = (path: string, body: object) =>
        $fetch<Account, Refusal>(path, { method: "POST", body });
      async function attachForm(form: HTMLFormElement): Promise<void> {
        settings ??= (await $fetch<Settings>(SETTINGS, { throw: false })).data ?? undefined;
        if (!settings) throw new ClipahaError("failed", NO_SETTINGS.message);
        optIn(form, settings);
      }
      const clipaha: ClipahaActions = {
        account: (options = {}) => ask("/clipaha/account", options),
        addNames: (options) => ask("/clipaha/add-names", options),
        attach: attachForm,
        async credentials(form) {
          await attachForm(form);
          const fields = await credentials(form);
          made = { form, values: Object.values(fields) };
          return fields;
        },
      };
      return { clipaha };
    },
  };
}
