// The demo leaves the extension in no doubt about a password.
import { execFileSync } from "node:child_process";
import { PYTHON } from "../../scripts/shell.js";
import { fillForm, PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup } from "../support/popup.ts";
import { describeBrowsers } from "../support/programs.ts";

const ANN = "ann@example.com";
// The next step's code, which is good now and for a minute at least.
const NEXT_CODE =
  "import pyotp, sys, time; print(pyotp.TOTP(sys.argv[1]).at(int(time.time()) + 30))";

describeBrowsers("the demo with the extension", (name) => {
  let extension, page, demo;

  const text = (selector) => page.$eval(selector, (element) => element.textContent);

  beforeAll(async () => {
    demo = await startDemo();
    await demo.register(ANN, PASSWORD);
    extension = await launchExtension(name);
    page = await extension.browser.newPage();
    page.setDefaultTimeout(100_000);
  });
  afterAll(async () => {
    await extension?.browser.close();
    await demo?.stop();
  });

  test("in a browser that the site has not met, one autofill and the code sign in", async () => {
    await page.goto(demo.url("/login"));
    await submitForm(page, { username: ANN, password: PASSWORD });
    await extension.saveLogin(page);
    await page.goto(demo.url("/totp"));
    const key = (await text("#key")).replaceAll(" ", "");
    const code = execFileSync(PYTHON, ["-c", NEXT_CODE, key], { encoding: "utf8" }).trim();
    await submitForm(page, { password: PASSWORD, code });
    const recoveryCode = await text("#recovery-codes code");

    await extension.browser.deleteCookie(...(await extension.browser.cookies()));
    await page.goto(demo.url("/account"));
    const popup = await openPopup(page);
    await Promise.all([page.waitForNavigation(), popup.click(ANN)]);
    expect(await page.$eval("meta[name=clipaha-result]", (meta) => meta.content)).toBe("accepted");
    await fillForm(page, { code: recoveryCode });
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
    expect(await signedInAs(page)).toBe(ANN);
  }, 300_000);
});
