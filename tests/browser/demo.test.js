// Each scenario of the demo site, as a user goes through it with the page script.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PYTHON } from "../../scripts/shell.js";
import legacy from "../fixtures/server/legacy-records.json" with { type: "json" };
import { launch } from "../support/browsers.ts";
import {
  FIELDS,
  fillForm,
  PASSWORD,
  recordPosts,
  signedInAs,
  startDemo,
  submitForm,
} from "../support/demo.ts";
import { leaks } from "../support/leaks.ts";
import { scratch } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const ANN = "ann@example.com";
const ANNE = "anne@example.org";
const WEAK_PASSWORD = "password1";
const NEW_PASSWORD = "quite another £5 пароль";
const RESET_PASSWORD = "quartz-wombat-fjord-92";
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core"), "utf8");

const python = (...args) => execFileSync(PYTHON, args, { encoding: "utf8" }).trim();
// The next step's code, which is good now and for a minute at least.
const NEXT_CODE =
  "import pyotp, sys, time; print(pyotp.TOTP(sys.argv[1]).at(int(time.time()) + 30))";

describeEngines("the demo", (name) => {
  let browser, page, demo, posts;

  const text = (selector = "main") => page.$eval(selector, (element) => element.textContent);
  const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
  const reported = () => page.$eval("meta[name=clipaha-result]", (meta) => meta.content);

  async function visit(url, values) {
    await page.goto(url.startsWith("/") ? posts.url(url) : url);
    if (values) await submitForm(page, values);
  }

  const leaked = (...passwords) =>
    leaks(passwords, { requests: posts.requests, log: demo.output(), folder: demo.data });

  async function open(options) {
    demo = await startDemo(options);
    posts = await recordPosts(demo);
  }

  async function close() {
    await posts?.close();
    await demo?.stop();
    demo = posts = undefined;
  }

  async function changeAddress(address, password) {
    await visit("/address");
    await page.type("#address", address);
    await submitForm(page, { password });
    await visit(await demo.mailedLink(address));
    await follow("main [type=submit]");
  }

  async function relaunch(options) {
    await browser?.close();
    browser = await launch(name, options);
    page = await browser.newPage();
    page.setDefaultTimeout(100_000);
  }

  beforeAll(() => relaunch());
  afterEach(close);
  afterAll(() => browser?.close());

  test("from registration to a new address, the server never sees a password", async () => {
    await open({ throttle: true });
    await visit("/register");
    await fillForm(page, { username: "ann", newPassword: WEAK_PASSWORD });
    await page.click(FIELDS.submit);
    await page.waitForSelector(".clipaha-error");
    expect(posts.all).toEqual([]);
    await submitForm(page, { newPassword: PASSWORD });
    expect(await text("[role=alert]")).toContain("address is not valid");
    expect(await reported()).toBe("rejected");
    await submitForm(page, { username: "Ann@Example.com ", newPassword: PASSWORD });
    await follow("main a[href='/mailbox']");
    await follow("article a");
    expect(await text(".notice")).toContain("confirmed");

    await submitForm(page, { username: ANN, password: PASSWORD });
    expect([await signedInAs(page), await reported()]).toEqual([ANN, "accepted"]);
    expect(posts.all.at(-1).get("hash")).toContain(await demo.hash(ANN, PASSWORD));
    const cores = await page.evaluate(() => navigator.hardwareConcurrency);
    const [, threads] = /SIMD kernel on (\d+) threads? in [\d.]+ s/.exec(await text("#hashed"));
    expect(Number(threads)).toBeGreaterThanOrEqual(Math.min(cores, 2));

    await visit("/password", { password: PASSWORD, newPassword: NEW_PASSWORD });
    expect(await reported()).toBe("accepted");

    await follow("a[href='/tokens']");
    await page.type("#name", "printer");
    await submitForm(page, { password: NEW_PASSWORD });
    const body = JSON.stringify({ username: ANN, token: await text("#token") });
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const machineLogin = async () => (await fetch(demo.url("/api/login"), request)).status;
    expect(await machineLogin()).toBe(200);

    await visit("/account");
    await follow("#logout button");
    await visit("/account");
    expect(await signedInAs(page)).toBeNull();
    await submitForm(page, { username: ANN, password: PASSWORD });
    expect([await signedInAs(page), await reported()]).toEqual([null, "rejected"]);

    await follow("a[href='/reset']");
    await fillForm(page, { username: ANN });
    await follow("[type=submit]");
    await visit(await demo.mailedLink(ANN), { newPassword: RESET_PASSWORD });
    await submitForm(page, { username: ANN, password: RESET_PASSWORD });
    expect([await signedInAs(page), await machineLogin()]).toEqual([ANN, 401]);

    await changeAddress("Anne@Example.org", RESET_PASSWORD);
    await follow("#logout button");
    await submitForm(page, { username: ANNE, password: RESET_PASSWORD });
    expect(await signedInAs(page)).toBe(ANNE);
    expect(leaked(WEAK_PASSWORD, PASSWORD, NEW_PASSWORD, RESET_PASSWORD)).toEqual([]);
  }, 300_000);

  test("an imported user moves with two names, then to TOTP and a higher level", async () => {
    const data = scratch();
    const table = join(data, "users.csv");
    const { password } = legacy;
    writeFileSync(table, `username,email,password\nAnn,${ANN},${legacy.records[0].record}\n`);
    python("-m", "clipaha_demo", `--data=${data}`, "--level=low", "import", table);
    await open({ data });
    await visit("/login", { username: ANN, password });
    expect(await text("#declining")).toContain("older, weaker form");
    await submitForm(page, { password });
    expect([await signedInAs(page), await text("#level")]).toEqual(["ann", "low"]);

    posts.requests.length = 0;
    await visit("/login", { username: ANN, password });
    expect([await signedInAs(page), leaked(password)]).toEqual(["ann", []]);

    await visit("/totp");
    expect(await page.$eval("figure img", (image) => image.naturalWidth)).toBeGreaterThan(100);
    const key = (await text("#key")).replaceAll(" ", "");
    await fillForm(page, { password });
    await submitForm(page, { code: python("-c", NEXT_CODE, key) });
    const recoveryCode = await text("#recovery-codes code");

    await close();
    await open({ data, level: "medium" });
    await visit("/login", { username: "Ann", password });
    await fillForm(page, { code: recoveryCode });
    await follow("main [type=submit]");
    await submitForm(page, { password });
    expect([await signedInAs(page), await text("#level")]).toEqual(["ann", "medium"]);
    expect(await text()).toContain("Recovery codes left: 9");
    await visit("/login");
    expect(await page.$("[data-clipaha-previous-levels], [data-clipaha-plaintext]")).toBeNull();
  }, 300_000);

  test("on plain HTTP it works and sends no password, with or without the script", async () => {
    // WebKitGTK would share memory even there, as Safari does not.
    if (name === "webkit") await relaunch({ sharedMemory: false });
    await open();
    await visit(posts.url("/register", "a.test"), { username: ANN, newPassword: PASSWORD });
    await visit(await demo.mailedLink(ANN), { username: ANN, password: PASSWORD });
    expect(await signedInAs(page)).toBe(ANN);
    expect(await text("#hashed")).toContain("on 1 thread");
    await visit(posts.url("/login/extension", "a.test"), { username: ANN, password: PASSWORD });
    expect(await text("[role=alert]")).toContain("script did not run");
    expect(leaked(PASSWORD)).toEqual([]);
  }, 300_000);

  // The pages are the same in every browser.
  if (name === "chromium") {
    test("its pages break no rule of axe or of their own CSP, light or dark", async () => {
      await open();
      await demo.register(ANN, PASSWORD);
      const complaints = [];
      page.on("console", (message) => complaints.push(message.text()));
      await visit("/login");
      await fillForm(page, { username: ANN, password: PASSWORD });
      await follow(FIELDS.submit);
      const paths = [
        "/",
        "/register",
        "/login",
        "/account",
        "/password",
        "/totp",
        "/address",
        "/mailbox",
      ];
      for (const [index, path] of paths.entries()) {
        const value = index % 2 ? "dark" : "light";
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
        await visit(path);
        const { violations } = await page.evaluate(`${AXE}; axe.run({ preload: false })`);
        complaints.push(...violations.map(({ id }) => `${path}: ${id}`));
      }
      expect(complaints).toEqual([]);
    }, 300_000);
  }
});
