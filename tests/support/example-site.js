// The steps of a visitor to one of the whole sites in examples/, and the tests that all must pass.
import { join } from "node:path";
import { launch } from "./browsers.ts";
import { PASSWORD, recordPosts, signedInAs } from "./demo.ts";
import { copyExample, SITE_EXAMPLES, startExample } from "./examples.ts";
import { launchExtension } from "./extension.ts";
import { leaks } from "./leaks.ts";
import { openPopup, waitForPopup } from "./popup.ts";
import { describeBrowsers } from "./programs.ts";

export const NEW_PASSWORD = "quite another pass phrase";
const ANOTHER_HASH = "ab".repeat(32);
const LONG = 400_000;
/** Puppeteer never learns that Firefox has gone back to a page that it kept in memory. */
const NO_KEPT_PAGES = { "browser.sessionhistory.max_total_viewers": 0 };

export class ExampleSite {
  /** Every password typed so far. None may reach a request, the log or the database. */
  typed = new Set();
  #earlier = { requests: [], log: "" };

  constructor(browserName, paths) {
    Object.assign(this, { browserName, paths });
  }

  async start() {
    this.server = await startExample(this.folder);
    this.posts = await recordPosts(this.server);
  }

  async stop() {
    await this.posts?.close();
    await this.server?.stop();
  }

  async restart() {
    await this.stop();
    this.#earlier = this.#seen();
    await this.start();
  }

  #seen() {
    const { requests, log } = this.#earlier;
    return { requests: [...requests, ...this.posts.requests], log: log + this.server.output() };
  }

  leaks = () => leaks([...this.typed], { ...this.#seen(), folder: join(this.folder, ".data") });
  goto = (path) => this.page.goto(this.posts.url(path));
  text = () => this.page.evaluate(() => document.body.innerText);
  navigation = (action) => Promise.all([this.page.waitForNavigation({ timeout: 100_000 }), action]);

  /** Types into each input, found by its `autocomplete` or else by its `name`. */
  async fill(values) {
    for (const [key, typed] of Object.entries(values)) {
      if (key.endsWith("-password") && typed.length >= 12) this.typed.add(typed);
      const selector = `input:is([autocomplete=${key}], [name=${key}]):not([hidden], [type=hidden])`;
      for (const input of await this.page.$$(selector)) {
        await input.evaluate((element) => (element.value = ""));
        await input.type(typed);
      }
    }
  }

  /** Fills the form at `path`, or the one shown, and returns the next page's report. */
  async submit(path, values) {
    if (path) await this.goto(path);
    await this.fill(values);
    await this.navigation(this.page.keyboard.press("Enter"));
    return this.page.evaluate(
      () => document.querySelector("[name=clipaha-result]")?.content ?? null,
    );
  }

  /** Posts the form's hidden fields, `fields`, and `hash` for each password, with no hashing. */
  async postByScript(path, fields, hash) {
    await this.goto(path);
    return this.page.evaluate(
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

  /** A form that asks for an address gets USERNAME@example.com. */
  register(username, password) {
    const email = `${username.toLowerCase()}@example.com`;
    return this.submit(this.paths.register, { email, username, "new-password": password });
  }

  signIn(username, password) {
    return this.submit(this.paths.login, { username, "current-password": password });
  }

  changePassword(current, next) {
    return this.submit(this.paths.password, { "current-password": current, "new-password": next });
  }

  /** The name that the home page says is signed in, or null. */
  async visitor() {
    await this.goto("/");
    return signedInAs(this.page);
  }

  async signOut() {
    if (await this.visitor()) await this.navigation(this.page.click("#logout"));
    expect(await this.visitor()).toBeNull();
  }
}

/** Declares `body(site)` for each browser. Each test has a new `site.page`, and no cookies. */
export function describeExample(example, body) {
  describeBrowsers(`examples/${example}`, (name) => {
    const site = new ExampleSite(name, SITE_EXAMPLES[example]);
    beforeAll(async () => {
      [site.browser, site.folder] = await Promise.all([
        launch(name, { prefs: NO_KEPT_PAGES }),
        copyExample(example),
      ]);
      await site.start();
    }, LONG);
    beforeEach(async () => (site.page = await site.browser.newPage()));
    afterEach(async () => {
      await site.browser.deleteCookie(...(await site.browser.cookies()));
      if (site.page.browser() === site.browser) await site.page.close();
    });
    afterAll(() => Promise.all([site.browser?.close(), site.stop()]));

    body(site);

    test("no request, log or database has held a password", async () => {
      await site.goto(site.paths.login);
      expect(site.leaks()).toEqual([]);
    });
  });
}

export function testPasswordLife(site) {
  test(
    "without the extension: registers, signs in and changes the password",
    async () => {
      await site.register("Ann", PASSWORD);
      await site.signOut();
      await site.postByScript(site.paths.register, { username: "ANN" }, ANOTHER_HASH);
      await site.restart();

      expect(await site.signIn("ann", NEW_PASSWORD)).toBe("rejected");
      expect(await site.visitor()).toBeNull();
      expect(await site.signIn(" ANN", PASSWORD)).toBe("accepted");
      expect(await site.visitor()).toMatch(/^ann$/i);
      expect(await site.page.$("[name=clipaha-result]")).toBeNull();

      const guess = await site.postByScript(site.paths.password, {}, ANOTHER_HASH);
      expect(guess.result).toBe("rejected");
      const otherSession = await site.browser.cookies();
      await site.browser.deleteCookie(...otherSession);
      await site.signIn("ann", PASSWORD);
      expect(await site.changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
      await site.signOut();
      await site.browser.setCookie(...otherSession);
      expect(await site.visitor()).toBeNull();
      expect(await site.signIn("ann", NEW_PASSWORD)).toBe("accepted");
    },
    LONG,
  );
}

/** For an example whose registration takes a bare hash, as the record below was stored from. */
export function testStoredUser(site) {
  const hash = "b3172ed411ef064a003840c5a7e0ccb6b6889190342c0837f109f5854c622481";
  const record = "clipaha1$low$24b4614d2b0279d18d090985d5073a0f7fc3a1cf341d373ec119a5e7712dbeb1";

  test(
    "a user with a clipaha1 record signs in, and changes the password",
    async () => {
      await site.postByScript(site.paths.register, { username: "old" }, hash);
      expect(leaks([record], { folder: join(site.folder, ".data") })).not.toEqual([]);
      expect(await site.signIn("Old", PASSWORD)).toBe("accepted");
      expect(await site.changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
    },
    LONG,
  );
}

export function testExtension(site) {
  async function answer(label) {
    const popup = await waitForPopup(site.page);
    await popup.click(label);
    await popup.closed();
  }

  async function autofill() {
    await site.signOut();
    await site.goto(site.paths.login);
    await site.navigation((await openPopup(site.page)).click("bea"));
    expect(await site.visitor()).toBe("bea");
  }

  test(
    "with the extension: asks to save, autofills, and follows a change",
    async () => {
      await site.register("bea", PASSWORD);
      await site.page.close();
      const { browser } = await launchExtension(site.browserName);
      try {
        site.page = await browser.newPage();
        expect(await site.signIn("bea", PASSWORD)).toBe("accepted");
        await answer("Save");
        await autofill();

        // The question opens by itself only once a minute in each tab.
        await site.page.close();
        site.page = await browser.newPage();
        await site.changePassword(PASSWORD, NEW_PASSWORD);
        await answer("Replace");
        await autofill();
      } finally {
        await browser.close();
      }
    },
    LONG,
  );
}

export function testBadRequests(site) {
  test("answers bad fields with a refusal, and serves the frame with its header", async () => {
    for (const path of [site.paths.register, site.paths.login]) {
      for (const [fields, hash] of [
        [{}],
        [{ username: "<b>" }, "not hex"],
        [{ username: "<b>" }, "clipaha2:<b>"],
        [{ username: "\0" }, ANOTHER_HASH],
        [{ username: "x".repeat(5000) }, ANOTHER_HASH],
      ]) {
        const { status, text } = await site.postByScript(path, fields, hash);
        expect([200, 400, 401]).toContain(status);
        expect(text).not.toContain("<b>");
      }
    }

    const frame = await site.page.$eval(
      "script[src*=clipaha]",
      ({ src, dataset }) => new URL(dataset.frame ?? "clipaha-frame.html", src).href,
    );
    const { status, headers } = await fetch(frame);
    expect(status).toBe(200);
    expect(headers.get("Content-Type")).toMatch(/^text\/html/);
    expect(headers.get("Document-Isolation-Policy")).toBe("isolate-and-credentialless");
    expect(await site.visitor()).toBeNull();
  });
}

/** `hasReset` says whether the site may tell a visitor to reset the password. */
export function testHabits(site, { hasReset = false } = {}) {
  test("a weak new password is refused in the page", async () => {
    await site.goto(site.paths.register);
    const sent = site.posts.all.length;
    await site.fill({ email: "cai@example.com", username: "cai", "new-password": "password" });
    await site.page.keyboard.press("Enter");
    await site.page.waitForSelector(".clipaha-error");
    expect(site.posts.all).toHaveLength(sent);
  });

  test(
    "a second press registers once, signs in, and changes the password without signing out",
    async () => {
      site.posts.pressTwice();
      await site.register("dee", PASSWORD);
      expect(await site.text()).not.toMatch(/taken|exists|already/);
      await site.signOut();
      site.posts.pressTwice();
      expect(await site.signIn("dee", PASSWORD)).toBe("accepted");
      site.posts.pressTwice();
      expect(await site.changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
      expect(await site.visitor()).toBe("dee");
      await site.signOut();
      await site.register("dee", PASSWORD);
      expect(await site.text()).toMatch(/taken|exists|already/);
    },
    LONG,
  );

  test(
    "Back after a wrong password shows the form, and a copied cookie ends with signing out",
    async () => {
      await site.register("eli", PASSWORD);
      await site.signOut();
      expect(await site.signIn("eli", NEW_PASSWORD)).toBe("rejected");
      if (!hasReset) expect(await site.text()).not.toMatch(/reset/i);
      await site.submit(null, { username: "eli", "current-password": PASSWORD });
      const sent = site.posts.all.length;
      await site.page.goBack();
      // In Firefox, goBack resolves before the page has arrived.
      await site.page.waitForFunction(
        () => document.readyState === "complete" && document.querySelector("form[data-clipaha]"),
      );
      await site.page.reload();
      expect(await site.page.$("[autocomplete=current-password]")).not.toBeNull();
      expect(site.posts.all).toHaveLength(sent);

      expect(await site.visitor()).toBe("eli");
      const copied = await site.browser.cookies();
      await site.signOut();
      await site.browser.setCookie(...copied);
      expect(await site.visitor()).toBeNull();
    },
    LONG,
  );

  test("a visitor whose script failed is told so, and not that the password is wrong", async () => {
    await site.page.setRequestInterception(true);
    site.page.on("request", (request) =>
      /clipaha[^/]*\.js/.test(request.url()) ? request.abort() : request.continue(),
    );
    await site.signIn("nobody", PASSWORD);
    expect(await site.text()).toMatch(/reload/i);
    expect(await site.text()).not.toMatch(/wrong|correct/);
  });
}
