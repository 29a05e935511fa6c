// A password's whole life in the popup, with the vault alone.
import { startDemo } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { describeBrowsers } from "../support/programs.ts";
import { expectOnlyHashes, watchSite } from "../support/watched-site.js";

const ANN = "ann@example.com";

describeBrowsers("a generated password", (name) => {
  let demo, extension, site;

  beforeAll(async () => {
    [demo, extension] = await Promise.all([startDemo(), launchExtension(name)]);
    site = await watchSite(extension, demo);
  });
  afterAll(async () => {
    await site?.close();
    await Promise.all([extension?.browser.close(), demo?.stop()]);
  });

  test("registers, signs in, changes and signs in again, and the site sees no password", async () => {
    let popup = await site.openPopupAt("/register");
    await popup.fill("E-mail address", ANN);
    const first = await site.generate(popup);
    await popup.click("I wrote it down");
    await site.submit(popup, "Fill in and send");
    await site.answer("Save");
    await site.confirmAddress(ANN);
    expect(await site.signInByShortcut()).toBe(ANN);

    popup = await site.openPopupAt("/password");
    const second = await site.generate(popup);
    await popup.click("I wrote it down");
    await site.submit(popup, "Change password");
    await site.answer("Replace");
    expect(await site.signInByShortcut()).toBe(ANN);

    await expectOnlyHashes(site, (password) => demo.hash(ANN, password), [first, second]);
  }, 240_000);
});
