// The extension updates by itself and the native host does not, so either may be the older one.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD, signedInAs, startDemo } from "../support/demo.ts";
import { MANAGER_PROGRAMS, startManagers } from "../support/managers.ts";
import { openPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";
import { RELEASES, unpackRelease } from "../support/releases.ts";

describeWith([...MANAGER_PROGRAMS], "with pass", () => {
  let demo, managers, launcher, todaysLauncher;

  beforeAll(async () => {
    [demo, managers] = await Promise.all([startDemo(), startManagers()]);
    await managers.useOnly("pass");
    launcher = join(managers.home, ".config/clipaha-host/launch");
    todaysLauncher = readFileSync(launcher, "utf8");
  });
  afterAll(() => Promise.all([demo?.stop(), managers?.stop()]));

  for (const version of RELEASES) {
    describeBrowsers(version, (name) => {
      const [first, second] = ["first", "second"].map((n) => `${n}.${name}.${version}@example.com`);
      let release, extension;

      beforeAll(async () => (release = await unpackRelease(version)));
      afterEach(() => extension?.browser.close());

      /** Signs in from an entry, pressing `confirmation` too if it is given. */
      async function signIn(username, confirmation) {
        await extension.browser.deleteCookie(...(await extension.browser.cookies()));
        const page = await extension.browser.newPage();
        await page.goto(demo.url("/login"));
        await extension.ask({ type: "pair", target: (await extension.state(page)).form.target });
        const popup = await openPopup(page);
        await popup.click(username);
        if (confirmation) await popup.click(confirmation);
        expect(await until(() => signedInAs(page).catch(() => null), 100_000)).toBe(username);
      }

      /** The first use of a new entry is hashed and written back, and the second takes one press. */
      async function useNewEntry(username) {
        await demo.register(username, PASSWORD);
        const { origin } = new URL(demo.url());
        const key = await managers.call("pass", "add", origin, username, PASSWORD);
        await signIn(username, "Use this entry");
        await until(() => managers.call("pass", "record", key));
        await signIn(username);
      }

      test("that host works with today's extension", async () => {
        const path = `export PYTHONPATH=${join(release, "host")} PYTHONDONTWRITEBYTECODE=`;
        writeFileSync(launcher, todaysLauncher.replace(/^exec /m, `${path}\n$&`));
        extension = await managers.launch(name);
        await useNewEntry(first);
        // Python leaves this behind in the code that it has run.
        expect(existsSync(join(release, "host/clipaha_host/__pycache__"))).toBe(true);
      }, 300_000);

      test("that extension works with today's host, and with the record of the old", async () => {
        writeFileSync(launcher, todaysLauncher);
        extension = await managers.launch(
          name,
          join(release, name === "firefox" ? name : "chrome"),
        );
        await useNewEntry(second);
        await signIn(first);
      }, 300_000);
    });
  }
});
