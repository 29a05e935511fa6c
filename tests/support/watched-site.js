// The demo site as a user of the popup meets it, while a script on each page and a relay before the
// server record all that the site could learn.
import { recordPosts, signedInAs } from "./demo.ts";
import { openPopup, pressShortcut, waitForPopup } from "./popup.ts";
import { until } from "./processes.ts";

/** Runs in each page before its own scripts, and adds what it sees to `sessionStorage.seen`. */
function recordEverything() {
  if (!location.protocol.startsWith("http")) return;
  const seen = new Set(JSON.parse(sessionStorage.seen ?? "[]"));
  function note(...values) {
    const inputs = [...document.querySelectorAll("input")].map(({ value }) => value);
    for (const value of [...values, ...inputs]) seen.add(JSON.stringify(value));
    sessionStorage.seen = JSON.stringify([...seen]);
  }
  const native = Object.keys(window).flatMap((key) => /^on(.+)/.exec(key)?.[1] ?? []);
  const own = ["to-extension", "to-page", "filled"].map((name) => `clipaha:${name}`);
  for (const type of [...native, ...own]) {
    const record = ({ key, data, detail, formData }) =>
      note(key, data, detail, formData && [...formData]);
    addEventListener(type, record, true);
  }
  const changes = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => note(document.documentElement?.outerHTML)).observe(document, changes);
  const { fetch } = window;
  window.fetch = (url, options) => {
    note(String(url), options?.body && [...new URLSearchParams(options.body)]);
    return fetch(url, options);
  };
}

/** `demo` must have the id `localhost`. */
export async function watchSite(extension, demo) {
  const relay = await recordPosts(demo);
  const page = await extension.browser.newPage();
  await page.evaluateOnNewDocument(recordEverything);

  async function visit(path) {
    await page.goto(relay.url(path));
    return (await extension.state(page)).form;
  }

  const leaves = (path) => until(() => new URL(page.url()).pathname !== path, 100_000);

  return {
    page,
    origin: relay.url(""),
    close: () => Promise.all([page.close(), relay.close()]),

    async openPopupAt(path) {
      await visit(path);
      return openPopup(page);
    },

    /** Generates a password in the popup, and returns it. */
    async generate(popup) {
      await popup.click("Generate");
      await popup.waitForText("Type my own");
      return popup.toolbar.evaluate(`document.querySelector("output").innerText`);
    },

    /** Presses the popup's button that fills the form, and waits for the site's next page. */
    async submit(popup, label) {
      const { pathname } = new URL(page.url());
      await popup.click(label);
      await leaves(pathname);
    },

    /** Answers the question that follows a new password. */
    async answer(label) {
      await extension.state(page, ({ lastLogin }) => lastLogin?.offer !== "none" && lastLogin);
      const popup = await openPopup(page);
      await popup.click(label);
      await popup.closed();
    },

    async confirmAddress(address) {
      const { pathname, search } = new URL(await demo.mailedLink(address));
      await page.goto(relay.url(pathname + search));
    },

    /** Signs out, presses the shortcut at the login page, and returns who is then signed in. */
    async signInByShortcut({ isFirstUse = false } = {}) {
      await extension.browser.deleteCookie(...(await extension.browser.cookies()));
      await visit("/login");
      await pressShortcut(page);
      if (isFirstUse) await (await waitForPopup(page)).click("Use this entry");
      await leaves("/login");
      return until(() => signedInAs(page).catch(() => null));
    },

    /** What the page's script and the server have seen so far. */
    async seen() {
      const posts = relay.all.flatMap((post) => [...post.values()]);
      return { byPage: await page.evaluate(() => sessionStorage.seen), byServer: posts.join("\n") };
    },
  };
}

/** The site has had each password's hash, which shows that the watch works, and no password. */
export async function expectOnlyHashes(site, hashOf, passwords) {
  for (const seen of Object.values(await site.seen())) {
    for (const password of passwords) {
      expect(seen).not.toContain(password);
      expect(seen).toContain(await hashOf(password));
    }
  }
}
