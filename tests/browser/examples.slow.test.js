// The four whole sites in examples/, used as a visitor would, with the extension and without.
import { launch } from "../support/browsers.ts";
import { PASSWORD, recordPosts, signedInAs } from "../support/demo.ts";
import { copyExample, SITE_EXAMPLES, startExample } from "../support/examples.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { describeBrowsers } from "../support/programs.ts";

const NEW_PASSWORD = "quite another pass phrase";
const ANOTHER_HASH = "ab".repeat(32);

describeBrowsers("the example", (name) => {
  let plain, extension;
  beforeAll(async () => {
    [plain, extension] = await Promise.all([launch(name), launchExtension(name)]);
  });
  afterAll(() => Promise.all([plain?.close(), extension?.browser.close()]));

  describe.each(Object.entries(SITE_EXAMPLES))("%s", (example, paths) => {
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
    afterAll(async () => {
      await stopServer();
      await extension.ask({ type: "reset" });
    });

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

    /** Posts the form's hidden fields, `fields`, and `hash` for each password, with no hashing. */
    async function postByScript(path, fields, hash) {
      await page.goto(posts.url(path));
      return page.evaluate(
        async (fields, hash) => {
          const form = document.querySelector("form[data-clipaha]");
          const body = new URLSearchParams(fields);
          for (const { type, name, value, dataset } of form.elements) {
            if (type === "hidden") body.set(name, value);
            if (hash && dataset.clipahaName) body.set(dataset.clipahaName, hash);
          }
          const response = await fetch(form.action, { method: "POST", body });
          const text = await response.text();
          const result = /clipaha-result" content="(\w+)/.exec(text)?.[1];
          return { status: response.status, text, result };
        },
        fields,
        hash,
      );
    }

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
      expect(
        await submit(paths.register, { username: "Ann", "new-password": PASSWORD }),
      ).toBeNull();
      await signOut();
      await postByScript(paths.register, { username: "ANN" }, ANOTHER_HASH);
      await stopServer();
      await startServer();

      expect(await signIn("ann", NEW_PASSWORD)).toBe("rejected");
      expect(await visitor()).toBeNull();
      expect(await signIn(" ANN", PASSWORD)).toBe("accepted");
      expect(await visitor()).toBe("ann");
      expect(await page.$("[name=clipaha-result]")).toBeNull();
      expect(posts.all.join()).not.toMatch(/battery|phrase/);

      expect((await postByScript(paths.password, {}, ANOTHER_HASH)).result).toBe("rejected");
      const otherSession = await plain.cookies();
      expect(await changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
      await signOut();
      await plain.setCookie(...otherSession);
      expect(await visitor()).toBeNull();
    }, 400_000);

    // This goes on with the account as the test before it left it.
    test("with the extension: asks to save, autofills, and follows a change", async () => {
      async function answer(label) {
        const popup = await waitForPopup(page);
        await popup.click(label);
        await popup.closed();
      }
      async function autofill() {
        await signOut();
        await page.goto(posts.url(paths.login));
        await navigation((await openPopup(page)).click("ann"));
        expect(await visitor()).toBe("ann");
      }

      page = await extension.browser.newPage();
      expect(await signIn("ann", NEW_PASSWORD)).toBe("accepted");
      await answer("Save");
      await autofill();

      // The question opens by itself only once a minute in each tab.
      await page.close();
      page = await extension.browser.newPage();
      await changePassword(NEW_PASSWORD, PASSWORD);
      await answer("Replace");
      await autofill();
    }, 400_000);

    test("answers bad fields with a refusal, and serves the frame with its header", async () => {
      page = await plain.newPage();
      for (const path of [paths.register, paths.login]) {
        for (const [fields, hash] of [
          [{}],
          [{ username: "<b>" }, "not hex"],
          [{ username: "\0" }, ANOTHER_HASH],
          [{ username: "x".repeat(5000) }, ANOTHER_HASH],
        ]) {
          const { status, text } = await postByScript(path, fields, hash);
          expect([200, 400, 401]).toContain(status);
          expect(text).not.toContain("<b>");
        }
      }

      const frame = await page.$eval(
        "script[src*=clipaha]",
        ({ src, dataset }) => new URL(dataset.frame ?? "clipaha-frame.html", src).href,
      );
      const { status, headers } = await fetch(frame);
      expect(status).toBe(200);
      expect(headers.get("Content-Type")).toMatch(/^text\/html/);
      expect(headers.get("Document-Isolation-Policy")).toBe("isolate-and-credentialless");
      expect(await visitor()).toBeNull();
    });
  });
});
