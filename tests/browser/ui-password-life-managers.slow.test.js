// A password's whole life in the popup, with each real password manager.
import { startDemo } from "../support/demo.ts";
import { BITWARDEN_PASSWORD, startManagers } from "../support/managers.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";
import { expectOnlyHashes, watchSite } from "../support/watched-site.js";

const ANN = "ann@example.com";

const MANAGERS = [
  ["keepassxc", "KeePassXC", ["keepassxc", "Xvfb", "xdotool"]],
  ["pass", "pass", ["pass", "gpg"]],
  ["bitwarden", "Bitwarden", ["bw"]],
];

for (const [manager, title, programs] of MANAGERS) {
  describeWith(programs, `with ${title}`, () => {
    describeBrowsers("a generated password", (name) => {
      let demo, managers, extension, site;

      beforeAll(async () => {
        [demo, managers] = await Promise.all([startDemo(), startManagers(0, [manager])]);
        await managers.useOnly(manager);
        extension = await managers.launch(name);
        site = await watchSite(extension, demo);
      }, 240_000);
      afterAll(async () => {
        await site?.close();
        await extension?.browser.close();
        await Promise.all([demo?.stop(), managers?.stop()]);
      });

      /** Waits until the site has accepted a change, and the manager is back to one entry. */
      async function settled() {
        await extension.state(site.page, ({ lastLogin }) => lastLogin?.result === "accepted");
        await extension.browser.deleteCookie(...(await extension.browser.cookies()));
        await site.page.goto(`${site.origin}/login`);
        const { target } = (await extension.state(site.page)).form;
        const list = () => extension.ask({ type: "manager-entries", target, manager });
        await until(async () => (await list()).entries.length === 1, 120_000);
      }

      test("registers, signs in, changes and signs in again, and the site sees no password", async () => {
        let popup = await site.openPopupAt("/register");
        if (manager === "bitwarden") {
          await popup.fill("Master password", BITWARDEN_PASSWORD);
          await popup.press("Enter");
        }
        const destination = `document.querySelector("select")?.selectedOptions[0].text`;
        await popup.waitFor(`${destination} === "A new entry in ${title}"`);
        await popup.fill("E-mail address", ANN);
        const first = await site.generate(popup);
        await site.submit(popup, "Fill in and send");
        expect(await managers.passwords(manager, site.origin)).toEqual([[ANN, first]]);
        await site.answer("Keep");
        await site.confirmAddress(ANN);
        // The site has confirmed nothing yet, so the entry has no record.
        expect(await site.signInByShortcut({ isFirstUse: true })).toBe(ANN);

        popup = await site.openPopupAt("/password");
        await popup.waitForText(`${title} holds both passwords`);
        const second = await site.generate(popup);
        await site.submit(popup, "Change password");
        await settled();
        expect(await managers.solePassword(manager, site.origin)).toEqual([ANN, second]);
        expect(await site.signInByShortcut()).toBe(ANN);

        await expectOnlyHashes(site, (password) => demo.hash(ANN, password), [first, second]);
        const { listing } = await extension.ask({ type: "options-state" });
        expect(listing).toMatchObject({ accounts: [], cacheEntries: 0 });
      }, 400_000);
    });
  });
}
