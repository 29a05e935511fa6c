/** @jsxRuntime automatic */
/** @jsxImportSource hono/jsx */
import type { Site } from "clipaha/server";
import { raw } from "hono/html";
import type { PropsWithChildren } from "hono/jsx";

/** What the next page says, once. */
export interface Outcome {
  error?: string;
  /** How a login or a password change ended, for the page script and the extension. */
  result?: "accepted" | "rejected";
}

function Page({ title, error, result, children }: PropsWithChildren<Outcome & { title: string }>) {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta name="viewport" content="width=device-width" />
          <title>{title}</title>
          {result && <meta name="clipaha-result" content={result} />}
          <script src="/clipaha.js" defer />
        </head>
        <body>
          <h1>{title}</h1>
          {error && <p role="alert">{error}</p>}
          {children}
        </body>
      </html>
    </>
  );
}

function Field({ label, ...attributes }: { label: string; [name: string]: unknown }) {
  return (
    <p>
      <label>
        {label} <input required {...attributes} />
      </label>
    </p>
  );
}

const Username = () => <Field label="Username" name="username" autocomplete="username" />;

function NewPassword({ site, name }: { site: Site; name: string }) {
  return (
    <>
      <Field label="New password" {...site.inputAttributes(name, { new: true })} />
      <Field label="Repeat it" type="password" autocomplete="new-password" />
    </>
  );
}

export const homePage = (username: string | undefined, outcome: Outcome) => (
  <Page title="Clipaha in a worker" {...outcome}>
    {username ? (
      <form method="post" action="/logout">
        <p>
          Signed in as <span id="signed-in">{username}</span>.
        </p>
        <p>
          <a href="/password">Change your password</a>
        </p>
        <button id="logout">Sign out</button>
      </form>
    ) : (
      <p>
        <a href="/login">Sign in</a> or <a href="/register">register</a>.
      </p>
    )}
  </Page>
);

export const loginPage = (site: Site, outcome: Outcome) => (
  <Page title="Sign in" {...outcome}>
    <form method="post" {...site.attributes()}>
      <Username />
      <Field label="Password" {...site.inputAttributes()} />
      <button>Sign in</button>
    </form>
  </Page>
);

export const registerPage = (site: Site, outcome: Outcome) => (
  <Page title="Register" {...outcome}>
    <form method="post" {...site.attributes()}>
      <Username />
      <NewPassword site={site} name="hash" />
      <button>Register</button>
    </form>
  </Page>
);

export const passwordPage = (site: Site, username: string, outcome: Outcome) => (
  <Page title="Change your password" {...outcome}>
    <form method="post" {...site.attributes()}>
      <input hidden autocomplete="username" value={username} />
      <Field label="Current password" {...site.inputAttributes()} />
      <NewPassword site={site} name="new_hash" />
      <button>Change it</button>
    </form>
  </Page>
);
