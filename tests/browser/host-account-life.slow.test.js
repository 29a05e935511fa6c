// A user's own entry in each real manager, through a reset and a change of address on the demo.
import { PASSWORD, signedInAs, startDemo } from "../support/demo.ts";
import { MANAGER_PROGRAMS, RIGGED, startManagers } from "../support/managers.ts";
import { openPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";
import { watchSite } from "../support/watched-site.js";

describeWith([...MANAGER_PROGRAMS], "a manager's entry", () => {
  describeBrowsers("follows its account", (browserName) => {
    let demo, managers, extension, site;

    beforeAll(async () => {
      [demo, managers] = await Promise.all([startDemo(), startManagers()]);
      extension = await managers.launch(browserName);
      site = await watchSite(extension, demo);
    }, 240_000);
    afterAll(async () => {
      await site?.close();
      await extension?.browser.close();
      await Promise.all([demo?.stop(), managers?.stop()]);
    });

    const signOut = async () =>
      extension.browser.deleteCookie(...(await extension.browser.cookies()));

    // Each test goes on from where the one before it left the account.
    describe.each(RIGGED)("in %s", (manager) => {
      const [old, moved] = [`${manager}@example.com`, `${manager}@example.org`];
      let password;

      /** Waits until the popup would list these entries. A pending one ends in a question mark. */
      async function listed(...names) {
        await signOut();
        await site.page.goto(`${site.origin}/login`);
        const { target } = (await extension.state(site.page)).form;
        await until(async () => {
          const { entries } = await extension.ask({ type: "manager-entries", target, manager });
          const found = entries.map(({ username, pending }) => username + (pending ? "?" : ""));
          return found.sort().join() === names.join();
        });
      }

      beforeAll(async () => {
        await managers.useOnly(manager);
        await demo.register(old, PASSWORD);
        await managers.call(manager, "add", site.origin, old, "a forgotten password");
      });

      test("a reset goes into the user's own entry unless they choose another", async () => {
        await signOut();
        await site.page.goto(`${site.origin}/reset`);
        await site.page.type("input[name=username]", old);
        await Promise.all([site.page.waitForNavigation(), site.page.keyboard.press("Enter")]);
        const { pathname, search } = new URL(await demo.mailedLink(old));
        const popup = await site.openPopupAt(pathname + search);
        await popup.waitForText("holds both passwords");
        expect((await popup.text()).includes("asks up to three times")).toBe(
          manager === "keepassxc",
        );
        password = await site.generate(popup);
        await popup.click("Set password");
        await site.submit(popup, "Use this entry");
        await extension.state(site.page, ({ lastLogin }) => lastLogin?.result === "accepted");
        await listed(old);
        expect(await managers.solePassword(manager, site.origin)).toEqual([old, password]);
        expect(await site.signInByShortcut()).toBe(old);
      }, 240_000);

      test("a new address waits beside the entry, which gets it at its first sign-in", async () => {
        await site.page.goto(`${site.origin}/address`);
        await site.page.type("#address", moved);
        await extension.state(site.page, ({ form }) => form?.target.aliases.includes(moved));
        await (await openPopup(site.page)).click(old);
        await extension.state(site.page, ({ lastLogin }) => lastLogin?.offer === "names");
        await site.answer("Save");
        await site.confirmAddress(moved);
        await Promise.all([site.page.waitForNavigation(), site.page.click("main [type=submit]")]);
        await listed(old, `${moved}?`);

        const popup = await openPopup(site.page);
        await popup.waitForText("Not confirmed, saved");
        await site.submit(popup, moved);
        expect(await until(() => signedInAs(site.page).catch(() => null))).toBe(moved);
        await extension.state(site.page, ({ lastLogin }) => lastLogin?.result === "accepted");
        await listed(moved);
        expect(await managers.solePassword(manager, site.origin)).toEqual([moved, password]);
        expect(await site.signInByShortcut()).toBe(moved);
      }, 240_000);
    });
  });
});
