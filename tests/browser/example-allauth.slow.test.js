// examples/allauth: an existing user moves, and a new one goes through every flow on its defaults.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON } from "../../scripts/shell.js";
import { PASSWORD } from "../support/demo.ts";
import { followLink, manage } from "../support/django.js";
import { describeExample, NEW_PASSWORD } from "../support/example-site.js";
import { output } from "../support/packages.ts";

const LONG = 400_000;
/** It is not among `site.typed`, since moving a user shows her password to the server. */
const OLD_PASSWORD = "her first pass phrase";
const EXISTING_USER = `
user = User.objects.create_user("ann", "ann@example.com", "${OLD_PASSWORD}")
user.emailaddress_set.create(email=user.email, verified=True, primary=True)`;

describeExample("allauth", (site) => {
  site.paths = {
    register: "/accounts/signup/",
    login: "/accounts/login/",
    password: "/accounts/password/change/",
  };
  const signIn = (login, password) =>
    site.submit(site.paths.login, { login, "current-password": password });
  const press = (button) => site.navigation(site.page.click(button));

  async function confirmAddress() {
    await followLink(site, "/accounts/confirm-email/");
    await press("form[action*=confirm-email] button");
  }

  async function expectToSignIn(name, logins, password) {
    for (const login of logins) {
      await site.signOut();
      expect(await signIn(login, password)).toBe("accepted");
      expect(new URL(site.page.url()).pathname).toBe("/");
      expect(await site.visitor()).toBe(name);
    }
  }

  test(
    "an existing user moves, and then her browser sends no plaintext",
    async () => {
      const path = join(site.folder, "mysite/settings.py");
      const settings = readFileSync(path, "utf8");
      writeFileSync(path, settings.replace('"level"', '"legacy": True, "level"'));
      const another = `\nUser.objects.create_user("unmoved", password="${OLD_PASSWORD}")`;
      await manage(site.folder, ["shell", "-c", EXISTING_USER + another]);
      await site.restart();
      try {
        await site.submit(site.paths.login, { login: "ann", "current-password": OLD_PASSWORD });
        expect(await site.text()).toContain("Enter your password once more");
        expect(await site.submit(null, { "current-password": OLD_PASSWORD })).toBe("accepted");
        await expectToSignIn("ann", ["ann@example.com", "ann", "ann"], OLD_PASSWORD);
        const logins = site.posts.all.filter((fields) => fields.has("login"));
        expect(logins.at(0).get("password")).toContain(":plaintext=");
        expect(logins.at(-1).get("password")).not.toContain(":plaintext=");
      } finally {
        site.typed.delete(OLD_PASSWORD);
        writeFileSync(path, settings);
        await site.restart();
      }
    },
    LONG,
  );

  test(
    "signs up, changes the address and the password, resets it, and adds a second factor",
    async () => {
      await site.register("bob", PASSWORD);
      await confirmAddress();
      await expectToSignIn("bob", ["bob", "Bob@example.com"], PASSWORD);

      await site.submit("/accounts/email/", { email: "bob@example.org" });
      expect(await site.text()).toContain("so that you can sign in as bob@example.org");
      expect(await site.submit(null, { "current-password": NEW_PASSWORD })).toBe("rejected");
      expect(await site.submit(null, { "current-password": PASSWORD })).toBe("accepted");
      await confirmAddress();
      expect(await site.changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
      await expectToSignIn("bob", ["bob@example.org"], NEW_PASSWORD);

      await site.signOut();
      await site.submit("/accounts/password/reset/", { email: "bob@example.org" });
      await followLink(site, "/accounts/password/reset/key/");
      expect(await site.submit(null, { "new-password": PASSWORD })).toBe("accepted");
      await expectToSignIn("bob", ["bob"], PASSWORD);

      await site.goto("/accounts/reauthenticate/?next=/accounts/2fa/totp/activate/");
      expect(await site.submit(null, { "current-password": PASSWORD })).toBe("accepted");
      const secret = await site.page.$eval("#authenticator_secret", ({ value }) => value);
      const script =
        "import pyotp, sys, time; print(pyotp.TOTP(sys.argv[1]).at(int(time.time()) + int(sys.argv[2])), end='')";
      const code = (seconds) => output(site.folder, PYTHON, "-c", script, secret, seconds);
      await site.submit(null, { code: await code("0") });
      await site.signOut();
      await signIn("bob", PASSWORD);
      expect(await site.submit(null, { code: await code("30") })).toBe("accepted");
      expect(await site.visitor()).toBe("bob");
    },
    LONG,
  );

  test(
    "sets a password after a social login",
    async () => {
      await site.goto("/accounts/dummy/login/");
      await press("form button");
      await site.page.click("[name=email_verified]");
      await site.submit(null, { id: "7", username: "cai", email: "cai@example.com" });
      const typed = { "new-password": PASSWORD };
      expect(await site.submit("/accounts/password/set/", typed)).toBe("accepted");
      await expectToSignIn("cai", ["cai@example.com", "cai"], PASSWORD);
    },
    LONG,
  );
});
