// The four whole sites in examples/, used as a visitor would, with the extension and without.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { PASSWORD, recordPosts, signedInAs } from "../support/demo.ts";
import { copyExample, startExample } from "../support/examples.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { describeBrowsers } from "../support/programs.ts";

const PATHS = { register: "/register", login: "/login", password: "/password" };
const SITES = [
  { example: "express", ...PATHS },
  { example: "worker", ...PATHS },
  { example: "flask", ...PATHS },
  {
    example: "django",
    register: "/accounts/register/",
    login: "/accounts/login/",
    password: "/accounts/password_change/",
  },
].filter(({ example }) => existsSync(join(ROOT, "examples", example)));

const NEW_PASSWORD = "quite another pass phrase";

describeBrowsers("the example", (name) => {
  let plain, extension;
  beforeAll(async () => {
    [plain, extension] = await Promise.all([launch(name), launchExtension(name)]);
  });
  afterAll(() => Promise.all([plain?.close(), extension?.browser.close()]));

  describe.each(SITES)("$example", ({ example, ...paths }) => {
    let folder, server, posts, page;

    async function startServer() {
      server = await startExample(folder);
      posts = await recordPosts(server);
    }
    const stopServer = () => posts?.close().then(() => server.stop());

    beforeAll(async () => {
      folder = await copyExample(example);
      await startServer();
    });
    afterEach(async () => {
      await page?.browser().deleteCookie(...(await page.browser().cookies()));
      await page?.close();
      page = undefined;
    });
    afterAll(stopServer);

    const navigation = (action) =>
      Promise.all([page.waitForNavigation({ timeout: 100_000 }), action]);

    /** Types by each input's `autocomplete`, presses Enter, and returns the next page's report. */
    async function submit(path, values) {
      await page.goto(posts.url(path));
      for (const [autocomplete, typed] of Object.entries(values)) {
        for (const input of await page.$$(`[autocomplete=${autocomplete}]`))
          await input.type(typed);
      }
      await navigation(page.keyboard.press("Enter"));
      return page.evaluate(() => document.querySelector("[name=clipaha-result]")?.content ?? null);
    }

    const register = (username, password) =>
      submit(paths.register, { username, "new-password": password });
    const signIn = (username, password) =>
      submit(paths.login, { username, "current-password": password });
    const changePassword = (current, next) =>
      submit(paths.password, { "current-password": current, "new-password": next });

    async function visitor() {
      await page.goto(posts.url("/"));
      return signedInAs(page);
    }

    async function signOut() {
      if (await visitor()) await navigation(page.click("#logout"));
      expect(await visitor()).toBeNull();
    }

    test("without the extension: registers, signs in and changes the password", async () => {
      page = await plain.newPage();
      expect(await register("Ann", PASSWORD)).toBeNull();
      await signOut();
      await register("ANN", NEW_PASSWORD);
      await stopServer();
      await startServer();

      expect(await signIn("ann", NEW_PASSWORD)).toBe("rejected");
      expect(await visitor()).toBeNull();
      expect(await signIn(" ANN", PASSWORD)).toBe("accepted");
      expect(await visitor()).toBe("ann");
      expect(await page.$("[name=clipaha-result]")).toBeNull();
      expect(posts.all.join()).not.toMatch(/battery|phrase/);

      expect(await changePassword("not her password", NEW_PASSWORD)).toBe("rejected");
      const otherSession = await plain.cookies();
      expect(await changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
      await signOut();
      await plain.setCookie(...otherSession);
      expect(await visitor()).toBeNull();
      expect(await signIn("ann", NEW_PASSWORD)).toBe("accepted");
    }, 400_000);

    test("with the extension: asks to save, autofills, and follows a change", async () => {
      const username = `${example}-user`;
      async function answer(label) {
        const popup = await waitForPopup(page);
        await popup.click(label);
        await popup.closed();
      }
      async function autofill() {
        await signOut();
        await page.goto(posts.url(paths.login));
        await navigation((await openPopup(page)).click(username));
        expect(await visitor()).toBe(username);
      }

      page = await extension.browser.newPage();
      await register(username, PASSWORD);
      await signOut();
      await signIn(username, PASSWORD);
      await answer("Save");
      await autofill();
      await changePassword(PASSWORD, NEW_PASSWORD);
      await answer("Replace");
      await autofill();
    }, 400_000);

    test("answers bad fields with a refusal, and serves the frame with its header", async () => {
      page = await plain.newPage();
      const faults = [
        {},
        { username: "ann" },
        { username: "\0" },
        { username: "x".repeat(5000) },
        { username: "<b>", hash: "zz", password: "zz", password1: "zz" },
      ];
      for (const path of [paths.register, paths.login]) {
        await page.goto(posts.url(path));
        const answers = await page.evaluate(async (faults) => {
          const form = document.querySelector("form[data-clipaha]");
          const hidden = [...form.querySelectorAll("[type=hidden]")];
          const answers = [];
          for (const fault of faults) {
            const fields = Object.fromEntries(hidden.map(({ name, value }) => [name, value]));
            const body = new URLSearchParams({ ...fields, ...fault });
            const response = await fetch(form.action, { method: "POST", body });
            answers.push({ status: response.status, text: await response.text() });
          }
          return answers;
        }, faults);
        for (const { status, text } of answers) {
          expect([200, 400, 401]).toContain(status);
          expect(text).not.toContain("<b>");
        }
      }

      const script = await page.$eval("script[src*=clipaha]", ({ src }) => src);
      const { status, headers } = await fetch(new URL("clipaha-frame.html", script));
      expect(status).toBe(200);
      expect(headers.get("Content-Type")).toMatch(/^text\/html/);
      expect(headers.get("Document-Isolation-Policy")).toBe("isolate-and-credentialless");
      expect(await visitor()).toBeNull();
    });
  });
});
