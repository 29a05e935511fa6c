// From the popup, through the installed host, to the real managers, and on to the demo site.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { FIELDS, PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { MANAGER_PROGRAMS, RIGGED, startManagers } from "../support/managers.ts";
import { openPopup, pressShortcut } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

const NEW_PASSWORD = "an altogether different phrase";

describeWith([...MANAGER_PROGRAMS], "the native host", () => {
  let demo, managers;

  beforeAll(async () => {
    [demo, managers] = await Promise.all([startDemo(), startManagers()]);
  });
  afterAll(() => Promise.all([demo?.stop(), managers?.stop()]));

  describeBrowsers("signing in", (browserName) => {
    let extension, page, origin;

    /** Opens the login page, signed out, and notes what its scripts can see when it submits. */
    async function visit(host) {
      await extension.browser.deleteCookie(...(await extension.browser.cookies()));
      await page.goto(demo.url("/login", host));
      await page.evaluate(() => {
        const form = document.querySelector("form[data-clipaha]");
        form.addEventListener("submit", () => {
          const values = [...form.elements].map((element) => element.value);
          sessionStorage.seen = JSON.stringify([...values, ...new FormData(form).values()]);
        });
      });
      return (await extension.state(page)).form.target;
    }

    /** Presses the popup's button that ends in a submission, and returns who is then signed in. */
    async function finish(popup, label) {
      await Promise.all([page.waitForNavigation({ timeout: 100_000 }), popup.click(label)]);
      return signedInAs(page);
    }

    async function firstUse(username) {
      await visit();
      const popup = await openPopup(page);
      await popup.click(username);
      await popup.waitForText(`would sign in ${username} at ${origin}`);
      return finish(popup, "Use this entry");
    }

    async function laterUse(username) {
      await visit();
      return finish(await openPopup(page), username);
    }

    /** Changes the signed-in user's password as another machine would: unseen by the extension. */
    async function changeOnSite(hashes) {
      await page.goto(demo.url("/password"));
      const accepted = await page.evaluate(async (hashes) => {
        const fields = Object.fromEntries(
          new FormData(document.querySelector("form[data-clipaha]")),
        );
        const body = new URLSearchParams({ ...fields, ...hashes });
        return (await fetch("/password", { method: "POST", body })).redirected;
      }, hashes);
      expect(accepted).toBe(true);
    }

    beforeAll(async () => {
      extension = await managers.launch(browserName);
      page = await extension.browser.newPage();
      origin = new URL(demo.url()).origin;
      // The demo is not on HTTPS, so its id is paired with its origin first.
      await extension.ask({ type: "pair", target: await visit() });
    });
    afterAll(() => extension?.browser.close());

    // Each test goes on from where the one before it left the account.
    describe.each(RIGGED)("from %s", (manager) => {
      const username = `${manager}.${browserName}@example.com`;
      const record = () => managers.call(manager, "record", key);
      let key, hash;

      beforeAll(async () => {
        hash = await demo.register(username, PASSWORD);
        key = await managers.call(manager, "add", origin, username, "not the password");
      });

      test("a hash that the site rejects is not written back", async () => {
        expect(await firstUse(username)).toBeNull();
        await extension.state(page, ({ lastLogin }) => lastLogin?.result === "rejected");
        expect(await record()).toBeNull();
      });

      test("the first use is confirmed, hashed in the extension and written back", async () => {
        await managers.call(manager, "set_password", key, PASSWORD);
        expect(await firstUse(username)).toBe(username);
        const seen = await page.evaluate(() => sessionStorage.seen);
        expect(seen).toContain(hash);
        expect(seen).not.toContain(PASSWORD);
        expect(await until(record)).toMatch(/^v1\./);
      });

      test("the second use takes one press, and our vault has kept nothing", async () => {
        expect(await laterUse(username)).toBe(username);
        const { listing } = await extension.ask({ type: "options-state" });
        expect(listing).toMatchObject({ accounts: [], cacheEntries: 0 });
      });

      test("the shortcut signs in at once with the one entry that fits", async () => {
        await visit();
        await page.type(FIELDS.username, username);
        await Promise.all([page.waitForNavigation({ timeout: 100_000 }), pressShortcut(page)]);
        expect(await signedInAs(page)).toBe(username);
      });

      test("a look-alike site gets nothing, even if the manager matches it", async () => {
        const target = await visit("localhost.evil.test");
        const loose = await managers.call(manager, "add", target.origin, username, PASSWORD);
        for (const entry of [key, loose].map((key) => ({ manager, key }))) {
          const request = { type: "manager-sign-in", target, entry, confirmed: true };
          expect((await extension.send(request)).error).toEqual({ code: "foreign-id" });
        }
        expect((await extension.ask({ type: "manager-entries", target })).entries).toEqual([]);
        expect(await page.evaluate(() => sessionStorage.seen ?? null)).toBeNull();
      });

      test("a locked manager is named, and answers once it is unlocked", async () => {
        await managers.call(manager, "lock");
        await visit();
        const popup = await openPopup(page);
        if (manager === "pass") {
          await popup.click(username);
          await popup.waitForText("Your gpg key is locked");
          await managers.call(manager, "unlock");
        } else {
          await popup.waitForText("KeePassXC is locked");
          await popup.click("Unlock");
          await managers.call(manager, "type_password");
        }
        expect(await finish(popup, username)).toBe(username);
      });

      test("a changed password is hashed anew", async () => {
        const before = await record();
        await changeOnSite({ hash, new_hash: await demo.hash(username, NEW_PASSWORD) });
        await managers.call(manager, "set_password", key, NEW_PASSWORD);
        expect(await firstUse(username)).toBe(username);
        await until(async () => (await record()) !== before);
        expect(await laterUse(username)).toBe(username);
      });
    });

    test("the options page shows each link, and turns writing back off", async () => {
      const options = await extension.open("ui/options.html");
      const shown = () => options.evaluate(() => document.body.innerText);
      await until(async () => /KeePassXC\s+Ready\s+pass\s+Ready/.test(await shown()));
      await options.close();
      for (const enabled of [false, true]) {
        await extension.ask({ type: "set-write-back", enabled });
        expect(await extension.ask({ type: "host-status" })).toMatchObject({ writeBack: enabled });
      }
    });

    test("without a manifest the cause is named, and typing still signs in", async () => {
      const username = `typist.${browserName}@example.com`;
      await demo.register(username, PASSWORD);
      const folder = join(managers.home, browserName === "firefox" ? ".mozilla" : "chromium");
      const manifests =
        browserName === "firefox" ? "native-messaging-hosts" : "NativeMessagingHosts";
      renameSync(join(folder, manifests), join(folder, "hidden"));
      // Locking ends the running host.
      await extension.ask({ type: "lock" });
      expect(await extension.ask({ type: "host-status" })).toMatchObject({
        connected: false,
        problem: { code: "no-host" },
      });
      await visit();
      await submitForm(page, { username, password: PASSWORD });
      expect(await signedInAs(page)).toBe(username);
    });
  });
});
