// Back, reload, a second press, a second tab and a phone, in a real browser.
import { launch } from "../support/browsers.ts";
import { FIELDS, fillForm, PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const ANN = "ann@example.com";
const FINGER = 44;

describeEngines("the demo, under ordinary habits", (name) => {
  let browser, page, demo;

  const text = (selector, tab = page) => tab.$eval(selector, (element) => element.textContent);
  const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);

  beforeAll(async () => {
    [browser, demo] = await Promise.all([launch(name), startDemo()]);
    await demo.register(ANN, PASSWORD);
    page = await browser.newPage();
    page.setDefaultTimeout(100_000);
  });
  afterAll(() => Promise.all([browser?.close(), demo?.stop()]));

  test("Back after a wrong password and the right one shows the form", async () => {
    await page.goto(demo.url("/account"));
    await submitForm(page, { username: ANN, password: "not the password" });
    expect(await text("[role=alert]")).toContain("address or password is wrong");
    await submitForm(page, { password: PASSWORD });
    expect(await signedInAs(page)).toBe(ANN);
    await page.goBack();
    expect(await text("h1")).toBe("Sign in");
  }, 300_000);

  test("the page script calls the field what the form calls it", async () => {
    await page.goto(demo.url("/login"));
    await fillForm(page, { username: " ", password: PASSWORD });
    await page.click(FIELDS.submit);
    await page.waitForSelector(".clipaha-error");
    expect(await text(".clipaha-error")).toBe("The e-mail address is empty.");
  });

  test("two presses and a reload make one token, and show it", async () => {
    await page.goto(demo.url("/tokens"));
    await page.type("#name", "printer");
    // The first press reaches the server, and the page never sees its answer.
    await page.$eval("form", (form) => {
      async function pressTwice(event) {
        event.preventDefault();
        const request = { method: "POST", body: new URLSearchParams(new FormData(form)) };
        await fetch(form.action, { ...request, headers: { Accept: "text/html" } });
        form.requestSubmit();
      }
      form.addEventListener("submit", pressTwice, { once: true });
    });
    await submitForm(page, { password: PASSWORD });
    const token = await text("#token");
    await page.reload();
    expect(await text("#token")).toBe(token);
    await follow("main a.button");
    expect(await page.$$("[name=digest]")).toHaveLength(1);
  });

  // WebKit's driver can neither make a window that narrow nor run a script before a page's own.
  const unlessWebKit = name === "webkit" ? test.skip : test;

  unlessWebKit("on a phone's width, every target fits a finger and nothing overflows", async () => {
    await page.setViewport({ width: 360, height: 740 });
    const faults = [];
    for (const path of ["/", "/login", "/account", "/totp", "/mailbox", "/levels", "/nowhere"]) {
      await page.goto(demo.url(path));
      const found = await page.evaluate((least) => {
        const small = [...document.querySelectorAll("a, button, input, select, summary")]
          .filter((element) => element.checkVisibility())
          .map((element) => (element.type === "checkbox" ? element.labels[0] : element))
          .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < least)
          .map((element) => element.outerHTML);
        return document.documentElement.scrollWidth > innerWidth ? [...small, "overflow"] : small;
      }, FINGER);
      faults.push(...found.map((fault) => `${path}: ${fault}`));
    }
    expect(faults).toEqual([]);
  });

  test("Sign out works after another tab has signed in", async () => {
    await page.goto(demo.url("/account"));
    const other = await browser.newPage();
    await other.goto(demo.url("/login"));
    await submitForm(other, { username: ANN, password: PASSWORD });
    await other.close();
    await page.bringToFront();
    await follow("#logout button");
    expect(await text(".notice")).toContain("signed out");
  }, 300_000);

  unlessWebKit(
    "the levels page keeps the reason why a level failed beside its advice",
    async () => {
      // A device that has the memory for the first level only.
      await page.evaluateOnNewDocument(() => {
        async function hash({ level }) {
          await new Promise((resolve) => setTimeout(resolve, 20));
          if (level !== "low") throw new Error("There is not enough memory.");
        }
        Object.defineProperty(window, "Clipaha", { get: () => ({ hash }), set() {} });
      });
      await page.goto(demo.url("/levels"));
      await page.click("#start");
      await until(async () => (await text("#advice")).includes("low"));
      await page.select("#patience", "20");
      expect(await text("#advice")).toMatch(/medium level failed.*not enough memory.*Choose low/);
    },
  );
});
