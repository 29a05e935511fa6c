// Pages that change without an ordinary navigation, with the whole extension and the real hash.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { launchExtension } from "../support/extension.ts";
import { loginForm, plainSite, typeAndSubmit } from "../support/plain-site.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const TURBO = join(ROOT, "node_modules/@hotwired/turbo/dist/turbo.es2017-umd.js");
const LOGIN = loginForm("localhost");

const ROUTES = {
  "/turbo.js": readFileSync(TURBO, "utf8"),
  "/turbo": `<script src="/turbo.js"></script>${loginForm("localhost", "/session")}
    <script src="/clipaha.js"></script>`,
  "/session": { status: 303, headers: { Location: "/home" } },
  "/home": `<!doctype html><head><meta name="clipaha-result" content="accepted"></head><h1>Hello`,

  "/name": loginForm("localhost", "/password").replace(/<input id="pass".*/, ""),
  "/password": ({ body }) =>
    LOGIN.replace(
      `id="user"`,
      `type="hidden" value="${new URLSearchParams(body).get("username")}"`,
    ),

  "/front": `<script type="speculationrules">{"prerender":[{"urls":["/ahead"]}]}</script>
    <a href="/ahead">Sign in</a>`,
  "/ahead": `${LOGIN}<script>onload = () => fetch("/loaded?ahead=" + document.prerendering)</script>`,
};

describeBrowsers("a page that changes in steps", (name) => {
  let extension, page, site, savedHash;

  beforeAll(async () => {
    [site, extension] = await Promise.all([plainSite(ROUTES), launchExtension(name)]);
    page = await extension.browser.newPage();
  });
  afterAll(async () => {
    await extension?.browser.close();
    await site?.close();
  });

  test("Turbo's swap brings the save question", async () => {
    await page.goto(site.url("/turbo"));
    await extension.state(page);
    await typeAndSubmit(page);
    savedHash = await site.nextLogin();
    const { lastLogin } = await extension.state(
      page,
      (state) => state.lastLogin?.result === "accepted",
    );
    expect(lastLogin).toMatchObject({ username: "ann", offer: "save" });
    await extension.saveLogin(page);
  });

  test("the first of two steps gets the account's name, and the second its hash", async () => {
    await page.goto(site.url("/name"));
    const { form: first } = await extension.state(page);
    expect(first).toMatchObject({ purpose: "username", accounts: [{ username: "ann" }] });
    await extension.ask({ type: "fill-username", target: first.target, username: "ann" });
    const { form: second } = await extension.state(page, ({ form }) => form?.purpose === "sign-in");
    expect(second).toMatchObject({ fixedUsername: true, username: "ann" });
    expect(site.logins()).toEqual([null]);
    await extension.ask({ type: "autofill", target: second.target, username: "ann" });
    expect(await site.nextLogin()).toBe(savedHash);
  });

  // Firefox does not prerender.
  if (name !== "chromium") return;

  test("a prerendered form is seen once it is shown, and not before", async () => {
    await page.goto(site.url("/front"));
    await until(() => site.requests.some(({ url }) => url.search === "?ahead=true"));
    // By the tab's id, as Puppeteer loses hold of the page for a moment when it is swapped in.
    const tabId = await extension.tabId(page);
    const badge = () => extension.page.evaluate(`chrome.action.getBadgeText({ tabId: ${tabId} })`);
    const shownForm = async () => (await extension.ask({ type: "popup-state", tabId })).form;
    expect([await shownForm(), await badge()]).toEqual([null, ""]);

    await page.$eval("a", (link) => void setTimeout(() => link.click()));
    // The badge tells of a form that has announced itself, whereas the popup would look for one.
    await until(badge);
    const form = await shownForm();
    expect(site.requests.filter(({ url }) => url.pathname === "/ahead")).toHaveLength(1);
    await extension.ask({ type: "autofill", target: form.target, username: "ann" });
    expect(await site.nextLogin()).toBe(savedHash);
  });
});
