// The page's half. Without the lines that name Clipaha, it is an ordinary better-auth application.
import { createAuthClient } from "better-auth/client";
import { usernameClient } from "better-auth/client/plugins";
import { clipahaClient } from "clipaha/better-auth/client";

const authClient = createAuthClient({
  plugins: [
    clipahaClient(), // It hashes the passwords in every call below.
    usernameClient(),
  ],
});

type Fields = Record<"login" | "email" | "username" | "password" | "newPassword", string>;
type Answer = Promise<{ error: { message?: string } | null }>;

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const signInForm = byId("sign-in") as HTMLFormElement;
const query = new URLSearchParams(location.search);
let token = query.get("token") ?? undefined;

async function show(message: string): Promise<void> {
  const { data } = await authClient.getSession();
  const view = token ? "reset" : data ? "account" : "welcome";
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== view;
  byId("user").textContent = data ? `${data.user.username ?? ""} (${data.user.email})` : "";
  byId("message").textContent = message;
}

/** Calls `send` when the form is submitted, and shows its error or else `done`. */
function onSubmit(id: string, done: string, send: (fields: Fields) => Answer): void {
  const form = byId(id) as HTMLFormElement;
  const button = form.querySelector("button") as HTMLButtonElement;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const inputs = [...form.querySelectorAll("input")];
    const fields = inputs.map(({ dataset, value }) => [dataset.field, value]);
    button.disabled = true;
    byId("message").textContent = "";
    void send(Object.fromEntries(fields) as Fields)
      .catch(() => ({ error: { message: "The site did not answer. Try again." } }))
      .then(({ error }) => {
        button.disabled = false;
        if (error) byId("message").textContent = error.message ?? "The site failed. Try again.";
        else return show(done).then(() => form.reset());
      });
  });
}

onSubmit("sign-in", "You are signed in.", async (fields) => {
  Object.assign(fields, await authClient.clipaha.credentials(signInForm)); // Typed or autofilled.
  const { login, password } = fields;
  return login.includes("@")
    ? authClient.signIn.email({ email: login, password })
    : authClient.signIn.username({ username: login, password });
});
void authClient.clipaha.attach(signInForm);

onSubmit("sign-up", "Welcome.", ({ email, username, newPassword }) =>
  authClient.signUp.email({ email, username, name: username, password: newPassword }),
);

onSubmit("forgot", "If that address has an account, the server has printed a link.", ({ email }) =>
  authClient.requestPasswordReset({ email, redirectTo: "/" }),
);

onSubmit("set-password", "Your password is set. Sign in with it.", async ({ newPassword }) => {
  const answer = await authClient.resetPassword({ newPassword, token });
  if (answer.error) return answer;
  token = undefined;
  history.replaceState(null, "", "/");
  return answer;
});

onSubmit("change-password", "Your password is changed.", ({ password, newPassword }) =>
  authClient.changePassword({ currentPassword: password, newPassword, revokeOtherSessions: true }),
);

onSubmit("change-email", "The server has printed a link.", async ({ email, password }) => {
  const clipaha = await authClient.clipaha.addNames({ password, pending: email });
  if (clipaha.error) return clipaha; // The password must first be hashed under the new address.
  return authClient.changeEmail({ newEmail: email, callbackURL: "/" });
});

onSubmit("sign-out", "You are signed out.", () => authClient.signOut());

void show(query.has("error") ? "That link is no longer valid." : "");
