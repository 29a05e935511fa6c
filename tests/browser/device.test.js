import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { scratch, start, until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

const PORT = join(ROOT, "server-demo/esp8266");
const PASSWORD = "пароль £5";
const PATIENCE = 600_000;

/** The example, with pages that load no script: the extension has to do everything. */
function appWithoutScript() {
  const app = scratch();
  cpSync(join(PORT, "example"), app, { recursive: true });
  for (const name of ["login.html", "register.html"]) {
    const page = readFileSync(join(PORT, "pages", name), "utf8");
    writeFileSync(join(app, name), page.replace(/<script.*<\/script>/, ""));
  }
  return app;
}

let device;
let page;

/** Starts a new device, and opens it under a name that the browser treats as insecure. */
async function visit(browser, ...options) {
  const always = ["--port=0", `--data=${scratch()}`, "--setup-code=sesame", "--alias=lamp.test"];
  device = await start(PYTHON, ["-m", "deploy.unix", ...always, ...options], {
    ready: /Listening on .*:(\d+)\//,
    env: { PYTHONPATH: PORT },
  });
  page = await browser.newPage();
  await page.goto(`http://lamp.test:${device.match[1]}/`);
  expect(await page.evaluate("isSecureContext")).toBe(false);
}

function shows(text) {
  const found = `document.readyState === "complete" &&
    document.body.innerText.includes(${JSON.stringify(text)})`;
  return until(() => page.evaluate(found).catch(() => false), PATIENCE / 2);
}

/** Types over the form's inputs, in order, and presses Enter. Returns the engine that hashed. */
async function submit(values, outcome) {
  await page.evaluate(`addEventListener("clipaha:hashed", (event) => {
    sessionStorage.engine = JSON.parse(event.detail).engine;
  })`);
  for (const [index, input] of (await page.$$("label input")).entries()) {
    await input.evaluate((element) => (element.value = ""));
    await input.type(values[index]);
  }
  await page.keyboard.press("Enter");
  await shows(outcome);
  return page.evaluate("sessionStorage.engine");
}

async function click(selector, outcome) {
  await page.click(selector);
  await shows(outcome);
}

async function register() {
  await click("a[href='/register']", "Setup code");
  await submit(["sesame", "Zoë ", PASSWORD, PASSWORD], "it is now yours");
}

const signIn = (password = PASSWORD) => submit(["ZOË", password], "Signed in as zoë");
const signOut = () => click("form[action='/logout'] button", "Register with");

describeWith(["micropython"], "The device", () => {
  afterEach(async () => {
    await page?.close();
    await device?.stop();
    expect(device.output()).not.toContain("Traceback");
  });

  describeBrowsers("without the extension", (name) => {
    let browser;
    beforeAll(async () => (browser = await launch(name)));
    afterAll(() => browser?.close());

    test(
      "registers and signs in at high, and switches the LED",
      async () => {
        await visit(browser, "--level=high");
        await register();
        expect(await signIn()).toBe("simd");
        await click("button[value=on]", "The LED is on");
        await signOut();
      },
      PATIENCE,
    );

    test(
      "changes a password, and then refuses the old one",
      async () => {
        await visit(browser, "--level=low");
        await register();
        await page.goto(new URL("/password", page.url()).href);
        await submit(["zoë", PASSWORD, "new one", "new one"], "Your password is changed.");
        await signOut();
        await submit(["zoë", PASSWORD], "Wrong username or password.");
        await signIn("new one");
      },
      PATIENCE,
    );
  });

  describeBrowsers("with the extension", (name) => {
    let extension;
    beforeAll(async () => (extension = await launchExtension(name)));
    afterAll(() => extension?.browser.close());

    test.each([
      ["high", "the page script", () => join(PORT, "example")],
      ["low", "no page script", appWithoutScript],
    ])(
      "registers, signs in and autofills at %s with %s",
      async (level, _, app) => {
        await visit(extension.browser, `--level=${level}`, `--app=${app()}`);
        await register();
        const question = await waitForPopup(page);
        await question.click("Save");
        await question.closed();
        expect(await signIn()).toBe("extension");
        await signOut();

        await (await openPopup(page)).click("zoë");
        await shows("Signed in as zoë");
      },
      PATIENCE,
    );
  });
});
