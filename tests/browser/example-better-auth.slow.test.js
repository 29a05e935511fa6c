// examples/better-auth on Node and on workerd. It first runs without the lines that name Clipaha,
// and gets a user; then those lines are put back.
import { join } from "node:path";
import { RUNTIMES, startOn, withoutClipaha } from "../support/better-auth-example.ts";
import { launch } from "../support/browsers.ts";
import { PASSWORD, recordPosts } from "../support/demo.ts";
import { NEW_PASSWORD } from "../support/example-site.js";
import { copyExample } from "../support/examples.ts";
import { launchExtension } from "../support/extension.ts";
import { leaks } from "../support/leaks.ts";
import { output } from "../support/packages.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const OLD_PASSWORD = "chosen long before all this";
const LONG = 400_000;

test(
  "ten lines add Clipaha, and the application's own tests pass before and after",
  async () => {
    const folder = await copyExample("better-auth");
    const { lines, restore } = withoutClipaha(folder);
    expect(lines).toBeLessThanOrEqual(10);
    expect(await output(folder, "npm", "test")).toMatch(/pass 3/);
    restore();
    expect(await output(folder, "npm", "test")).toMatch(/pass 3/);
  },
  LONG,
);

describeBrowsers("examples/better-auth", (name) => {
  describe.each(RUNTIMES)("on %s", (runtime) => {
    let browser, page, folder, server, posts;

    async function start() {
      server = await startOn(runtime, folder);
      posts = await recordPosts(server);
    }
    const stop = () => posts?.close().then(() => server.stop());
    const text = (selector) => page.$eval(selector, (element) => element.textContent);
    const message = () => until(() => text("#message"), 100_000);
    const shown = (passwords) => leaks(passwords, { requests: posts.requests.splice(0) });
    const lastLink = () => [...server.output().matchAll(/Mail: (\S+)/g)].at(-1)[1];

    /** Resolves to the message that the page shows afterwards. */
    async function submit(form, fields = {}) {
      await page.waitForSelector(`#${form}`, { visible: true });
      for (const [field, typed] of Object.entries(fields)) {
        const input = await page.$(`#${form} [data-field=${field}]`);
        await input.evaluate((element) => (element.value = ""));
        await input.type(typed);
      }
      await page.$eval("#message", (element) => (element.textContent = ""));
      await page.click(`#${form} button`);
      return message();
    }

    const signUp = (username, newPassword) =>
      submit("sign-up", { username, email: `${username}@example.com`, newPassword });
    const signIn = (login, password) => submit("sign-in", { login, password });

    async function expectSignIn(login, password) {
      expect(await signIn(login, password)).toBe("You are signed in.");
      await submit("sign-out");
    }

    beforeAll(async () => {
      [browser, folder] = await Promise.all([launch(name), copyExample("better-auth")]);
      page = await browser.newPage();
      const { restore } = withoutClipaha(folder);
      await start();
      await page.goto(posts.url());
      for (const username of ["old", "absent"]) {
        expect(await signUp(username, OLD_PASSWORD)).toBe("Welcome.");
        await submit("sign-out");
      }
      await stop();
      restore();
      await start();
      await page.goto(posts.url());
    }, LONG);
    afterAll(() => Promise.all([browser?.close(), stop()]));

    test(
      "moves a user whom the application had",
      async () => {
        expect(await signIn("old", NEW_PASSWORD)).toBe("Invalid username or password");
        await expectSignIn("Old", OLD_PASSWORD);
        expect(shown([OLD_PASSWORD])).not.toEqual([]);
        await expectSignIn("Old", OLD_PASSWORD);
        await page.reload();
        await expectSignIn("old@example.com", OLD_PASSWORD);
        expect(shown([OLD_PASSWORD])).toEqual([]);
      },
      LONG,
    );

    test(
      "takes a new user through every flow, and keeps no password",
      async () => {
        expect(await signUp("ann", "short")).toBe("Password too short");
        expect(await signUp("ann", "password")).toMatch(/too easy to guess/);
        expect(await signUp("ann", PASSWORD)).toBe("Welcome.");

        const change = (password) =>
          submit("change-password", { password, newPassword: NEW_PASSWORD });
        expect(await change(OLD_PASSWORD)).toBe("Invalid password");
        expect(await change(PASSWORD)).toBe("Your password is changed.");

        await submit("change-email", { email: "anna@example.org", password: NEW_PASSWORD });
        await page.goto(await until(lastLink));
        expect(await until(() => text("#user"))).toBe("ann (anna@example.org)");
        await submit("sign-out");

        // Others have yet to move, so a browser's first login under a name carries the plaintext.
        expect(shown([PASSWORD, NEW_PASSWORD])).toEqual([]);
        await expectSignIn("anna@example.org", NEW_PASSWORD);
        shown([NEW_PASSWORD]);

        await submit("forgot", { email: "anna@example.org" });
        await page.goto(await until(() => /reset/.test(lastLink()) && lastLink()));
        expect(await submit("set-password", { newPassword: PASSWORD })).toMatch(/is set/);
        await expectSignIn("ann", PASSWORD);
        expect(await signIn("ann", NEW_PASSWORD)).toMatch(/^Invalid username or password/);

        const places = { ...posts, log: server.output(), folder: join(folder, ".data") };
        expect(leaks([PASSWORD, NEW_PASSWORD, OLD_PASSWORD], places)).toEqual([]);
      },
      LONG,
    );

    test(
      "the extension saves an account and fills the form",
      async () => {
        const extension = await launchExtension(name);
        try {
          page = await extension.browser.newPage();
          await page.goto(posts.url());
          await signIn("old", OLD_PASSWORD);
          const question = await waitForPopup(page);
          await question.click("Save");
          await until(async () => !/\bSave\b/.test(await question.text().catch(() => "")));
          await question.close();
          await submit("sign-out");
          await page.reload();
          await page.waitForSelector("#sign-in[data-clipaha]", { visible: true });
          await (await openPopup(page)).click("old");
          expect(await message()).toBe("You are signed in.");
        } finally {
          await extension.browser.close();
        }
      },
      LONG,
    );
  });
});
