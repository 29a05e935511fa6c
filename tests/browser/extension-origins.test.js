// What the background believes of a page comes from the real browser.
import { CHROME_ID, launchExtension } from "../support/extension.ts";
import { isPopupOpen, pressShortcut, waitForPopup } from "../support/popup.ts";
import { loginForm, plainSite, typeAndSubmit } from "../support/plain-site.ts";
import { describeBrowsers } from "../support/programs.ts";
import { until } from "../support/processes.ts";

const DEVICE = `device:${"0f".repeat(16)}`;

const ROUTES = {
  "/framed": ({ url }) => `<!doctype html><iframe src="${url.searchParams.get("src")}"></iframe>`,
  "/sandboxed": () => ({
    body: loginForm(),
    headers: { "Content-Security-Policy": "sandbox allow-scripts allow-forms" },
  }),
};

describeBrowsers("origins", (name) => {
  let extension, page, site, otherPort, savedHash;

  async function visit(address) {
    await page.goto(address);
    return (await extension.state(page)).form;
  }

  async function typeLogin() {
    await typeAndSubmit(page);
    return site.nextLogin();
  }

  async function saveAccountAt(address) {
    await visit(address);
    const hash = await typeLogin();
    await extension.saveLogin(page);
    return hash;
  }

  /** Tries each way to a hash but typing, as if the user had agreed to all, and returns the faults. */
  async function tryEveryRoute(target) {
    const codes = [];
    for (const request of [
      { type: "autofill", username: "ann" },
      { type: "pair" },
      { type: "private-sign-in", username: "ann", password: "secret" },
      { type: "manager-sign-in", entry: { manager: "pass", key: "a.test" }, confirmed: true },
    ]) {
      codes.push((await extension.send({ ...request, target })).error?.code);
    }
    await pressShortcut(page);
    await (await waitForPopup(page)).close();
    expect(site.logins()).toEqual([]);
    return codes;
  }

  beforeAll(async () => {
    [site, otherPort, extension] = await Promise.all([
      plainSite(ROUTES),
      plainSite(ROUTES),
      launchExtension(name),
    ]);
    page = await extension.browser.newPage();
    savedHash = await saveAccountAt(site.url("/", "a.test"));
  });

  afterAll(() => Promise.all([extension?.browser.close(), site?.close(), otherPort?.close()]));

  test("the extension has its fixed id", async () => {
    const id = await extension.page.evaluate(() => chrome.runtime.id);
    expect(id).toBe(name === "chromium" ? CHROME_ID : "extension@clipaha.org");
  });

  test("the shortcut signs in at the account's own origin, also after the background was stopped", async () => {
    await visit(site.url("/", "a.test"));
    await extension.stopBackground();
    await pressShortcut(page);
    expect(await site.nextLogin()).toBe(savedHash);
    expect(await page.$eval("#pass", ({ value }) => value)).toBe("");
  });

  test("an account matches neither another port nor a host below", async () => {
    await saveAccountAt(site.url("/", "127.0.0.1"));
    await saveAccountAt(site.url("/", "nas"));
    const offered = [];
    for (const host of ["a.test", "x.a.test", "127.0.0.1", "nas"]) {
      for (const address of [site.url("/", host), otherPort.url("/", host)]) {
        const { accounts, target } = await visit(address);
        const { ok } = await extension.send({ type: "autofill", target, username: "ann" });
        if (ok) await site.nextLogin();
        if (ok || accounts.length > 0) offered.push(address);
      }
    }
    expect(offered).toEqual(["a.test", "127.0.0.1", "nas"].map((host) => site.url("/", host)));
  });

  test.each([
    ["a look-alike site", () => site.url("/", "a-test.test")],
    [
      "a frame in the real site",
      () => site.url(`/framed?src=${site.url("/", "evil.test")}`, "a.test"),
    ],
  ])("%s that declares the id gets no saved hash by any route", async (_, address) => {
    const { accounts, target } = await visit(address());
    expect(accounts).toEqual([]);
    expect(await tryEveryRoute(target)).toEqual([
      "no-account",
      "foreign-id",
      "foreign-id",
      "foreign-id",
    ]);
  });

  test("the real site in another's frame is named, and the shortcut only opens the popup", async () => {
    const state = await visit(site.url(`/framed?src=${site.url("/", "a.test")}`, "evil.test"));
    expect(state).toMatchObject({ framed: true, target: { origin: site.url("", "a.test") } });
    expect((await extension.state(page)).site).toBe(site.url("", "evil.test"));
    await pressShortcut(page);
    await (await waitForPopup(page)).close();
    expect(site.logins()).toEqual([]);
  });

  test("a form that posts to another origin gets nothing", async () => {
    const { target } = await visit(
      site.url(`/?action=${site.url("/login", "evil.test")}`, "a.test"),
    );
    expect(new Set(await tryEveryRoute(target))).toEqual(new Set(["cross-origin-action"]));
  });

  test("a choice made for one document does not serve the next", async () => {
    const { target } = await visit(site.url("/", "a.test"));
    await visit(site.url("/?again", "a.test"));
    const { error } = await extension.send({ type: "autofill", target, username: "ann" });
    expect(error.code).toBe("changed");
  });

  test("a sandboxed page of the real site is offered nothing and gets no hash", async () => {
    await page.goto(site.url("/sandboxed", "a.test"));
    await typeAndSubmit(page);
    // Firefox runs no content script there, and lets the form go as it is.
    const isSent = () => site.requests.some(({ method }) => method === "POST");
    await until(async () => isSent() || (await page.$("[role=alert]")));
    expect(site.logins().filter(Boolean)).toEqual([]);
    expect((await extension.state(page, () => true)).form).toBeNull();
  });

  test("page load, a transparent body, a covering popover and scripted input release nothing", async () => {
    await visit(site.url("/", "a.test"));
    await page.evaluate(() => {
      document.getElementById("user").value = "ann";
      document.getElementById("pass").focus();
    });
    await page.waitForSelector("clipaha-button");
    await page.evaluate(() => {
      document.body.style.opacity = "0";
      const cover = Object.assign(document.createElement("div"), { popover: "manual" });
      cover.style = "width: 100vw; height: 100vh; pointer-events: none";
      document.documentElement.append(cover);
      cover.showPopover();
      const shortcut = { key: "L", code: "KeyL", altKey: true, shiftKey: true, bubbles: true };
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", shortcut));
      for (const element of document.querySelectorAll(":not(#go)")) element.click();
      document.getElementById("go").click();
    });
    await page.waitForSelector("[role=alert]");
    expect(await isPopupOpen(page)).toBe(false);
    expect(site.logins()).toEqual([]);
    expect(await page.content()).not.toContain(savedHash);
  });

  test("a device that moves can be typed into, and has private sign-in only once it is paired", async () => {
    const [before, after] = ["old.test", "new.test"].map((host) =>
      site.url(`/?id=${DEVICE}`, host),
    );
    const hash = await saveAccountAt(before);
    await visit(after);
    expect(await typeLogin()).toBe(hash);

    const { accounts, access, target } = await visit(after);
    expect(accounts).toEqual([]);
    expect(access).toMatchObject({ kind: "pairing", knownAt: [new URL(before).origin] });
    const signIn = { type: "private-sign-in", target, username: "ann", password: "secret" };
    expect((await extension.send(signIn)).error.code).toBe("pairing-needed");
    await extension.ask({ type: "pair", target });
    await extension.ask(signIn);
    expect(await site.nextLogin()).toBe(hash);
  });
});
