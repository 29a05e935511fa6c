// Under a real window manager, gpg's pinentry takes the focus and so closes the popup.
import { findProgram } from "../../scripts/programs.ts";
import { PASSWORD, signedInAs, startDemo } from "../support/demo.ts";
import { startManagers } from "../support/managers.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

const PASSPHRASE = "the key's passphrase";

describeWith(["pass", "gpg", "Xvfb", "xdotool", "openbox", "pinentry"], "a locked gpg key", () => {
  let demo, managers;

  beforeAll(async () => {
    [demo, managers] = await Promise.all([startDemo(), startManagers(0, ["desktop", "pass"])]);
  });
  afterAll(() => Promise.all([demo?.stop(), managers?.stop()]));

  describeBrowsers("a sign-in outlives the popup", (browserName) => {
    const username = `${browserName}@example.com`;
    let extension, page, key;

    /** Chooses the entry, and answers pinentry once the popup has closed. */
    async function chooseAndUnlock() {
      await managers.call("pass", "use_pinentry", findProgram("pinentry"));
      await extension.browser.deleteCookie(...(await extension.browser.cookies()));
      await page.goto(demo.url("/login"));
      await extension.state(page);
      const popup = await openPopup(page);
      await popup.click(username);
      await managers.call("desktop", "wait_for_window", "pinentry");
      // Chromium keeps a popup open while a debugger is attached to it, as Puppeteer is.
      await (browserName === "chromium" ? popup.close() : popup.closed());
      await managers.call("desktop", "type_into", "pinentry", PASSPHRASE);
    }

    const signedIn = () => until(() => signedInAs(page).catch(() => null));

    beforeAll(async () => {
      await demo.register(username, PASSWORD);
      key = await managers.call("pass", "add", new URL(demo.url()).origin, username, PASSWORD);
      extension = await managers.launch(browserName);
      page = await extension.browser.newPage();
      await page.goto(demo.url("/login"));
      await extension.ask({ type: "pair", target: (await extension.state(page)).form.target });
    });
    afterAll(() => extension?.browser.close());

    test("at the first use, the popup comes back with its question", async () => {
      await chooseAndUnlock();
      const popup = await waitForPopup(page);
      await popup.click("Use this entry");
      expect(await signedIn()).toBe(username);
      expect(await until(() => managers.call("pass", "record", key))).toMatch(/^v1\./);
    });

    test("at a later use, the form is submitted with no further press", async () => {
      await chooseAndUnlock();
      expect(await signedIn()).toBe(username);
    });
  });
});
