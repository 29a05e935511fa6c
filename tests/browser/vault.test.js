// One user's vault through its life. Each test starts from where the one before it ended.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { form, GO, PASS, USER } from "../support/forms.js";
import { scratch, until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { serve } from "../support/serve.ts";
import { exportOf } from "../support/vault-format.ts";
import { PASSPHRASE, sampleAccount } from "../support/vault.ts";

/** Random, so that a database's compression leaves most of it whole. */
const marker = () => randomBytes(12).toString("hex");

const USERNAME = `${marker()}@example.com`;
/** No page ever sees this account, so the browser has no history of its own to keep about it. */
const UNSEEN = sampleAccount(1, {
  origin: `https://${marker()}.test`,
  id: marker(),
  username: marker(),
});
const NEXT = "another passphrase";

/** Firefox removes a temporary add-on as it quits. An installed one keeps its data. */
const prefs = {
  "extensions.webextensions.keepStorageOnUninstall": true,
  "extensions.webextensions.keepUuidOnUninstall": true,
};

/** Firefox compresses what it stores, which can cut even a random value. Any 12 digits betray it. */
const withPieces = (text) => [
  text,
  ...Array.from(text.matchAll(/(?=([0-9a-f]{12}))/g), ([, piece]) => piece),
];

/** The files under `folder` that hold any of `texts`, as UTF-8, UTF-16 or the bytes of its hex. */
function filesHolding(folder, texts) {
  const needles = texts
    .flatMap(withPieces)
    .flatMap((text) =>
      ["utf8", "utf16le", ...(/^[0-9a-f]{64}$/.test(text) ? ["hex"] : [])].map((encoding) =>
        Buffer.from(text, encoding),
      ),
    );
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => {
      const bytes = readFileSync(path);
      return needles.some((needle) => bytes.includes(needle));
    });
}

let demo, hash;
beforeAll(async () => {
  demo = await startDemo();
  hash = await demo.register(USERNAME, PASSWORD);
});
afterAll(() => demo?.stop());

describeBrowsers("the vault", (name) => {
  const profile = scratch();
  let extension, file;
  let passphrase = PASSPHRASE;

  const start = async (folder) =>
    (extension = await launchExtension(name, { profile: folder, prefs }));
  const options = () => extension.ask({ type: "options-state" });
  const stateOf = async () => (await options()).vault.state;
  const usernames = async () => (await options()).listing.accounts.map(({ username }) => username);
  const codeOf = async (request) => (await extension.send(request)).error?.code;

  /** Runs `task` in one of the extension's pages, which share the background's storage. */
  async function inExtension(task, argument) {
    const call = `(${task})(${JSON.stringify(argument)}).then((value) => JSON.stringify([value]))`;
    return JSON.parse(await extension.page.evaluate(call))[0];
  }

  const sessionRecord = () => inExtension(async () => (await chrome.storage.session.get()).vault);

  /** The record in IndexedDB, which is first cut short or mended if `edit` says so. */
  const storedRecord = (edit = null) =>
    inExtension(async (edit) => {
      const result = (request) =>
        new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await result(indexedDB.open("clipaha"));
      const store = database.transaction("records", "readwrite").objectStore("records");
      let record = await result(store.get("vault"));
      if (edit) {
        window.whole ??= record;
        record = edit === "cut" ? { ...record, data: record.data.slice(0, -9) } : window.whole;
        await result(store.put(record, "vault"));
      }
      database.close();
      return record && { ...record, data: record.data.join() };
    }, edit);

  async function autofill() {
    const page = await extension.browser.newPage();
    await page.goto(demo.url("/login/extension"));
    const { target } = (await extension.state(page)).form;
    await Promise.all([
      page.waitForNavigation(),
      extension.ask({ type: "autofill", target, username: USERNAME }),
    ]);
    return signedInAs(page);
  }

  beforeAll(() => start(profile));
  afterAll(() => extension?.browser.close());

  test("with no set-up, keeps an account off the disk while the background is stopped", async () => {
    const page = await extension.browser.newPage();
    await page.goto(demo.url("/login/extension"));
    await extension.state(page);
    await submitForm(page, { username: USERNAME, password: PASSWORD });
    await extension.saveLogin(page);
    await until(async () => (await options()).listing.cacheEntries === 1);
    await page.deleteCookie(...(await page.cookies()));
    await page.close();

    await extension.stopBackground();
    expect(await stateOf()).toBe("session");
    expect(await usernames()).toEqual([USERNAME]);
    expect(await storedRecord()).toBeNull();
  });

  test("a passphrase carries the session over", async () => {
    await extension.ask({ type: "import", file: await exportOf([UNSEEN]), passphrase });
    await extension.ask({ type: "set-passphrase", passphrase });
    await extension.stopBackground();
    expect(await stateOf()).toBe("open");
    expect(await usernames()).toEqual([USERNAME, UNSEEN.username]);
    expect((await options()).listing.cacheEntries).toBe(1);
  });

  test("loses none of the writes that several tabs make at once", async () => {
    const site = await serve({
      "/": form(`data-clipaha-level="low"`, USER + PASS + GO),
      "/login": { status: 204 },
    });
    const tabs = [];
    const saves = [];
    for (const username of ["ann", "bob"]) {
      const page = await extension.browser.newPage();
      await page.goto(site.url("/", "a.test"));
      await extension.state(page);
      await page.type("#user", username);
      await page.type("#pass", "secret\n");
      const { tabId, lastLogin } = await extension.state(page, (state) => state.lastLogin);
      saves.push({ type: "answer-save", tabId, key: lastLogin.key, answer: "save" });
      tabs.push(page);
    }
    const senders = [extension.page, await extension.open("ui/options.html")];
    const nevers = (tab) =>
      Array.from({ length: 10 }, (_, n) => `https://${tab}-${n}.test`).map((origin) => ({
        type: "set-never",
        origin,
        never: true,
      }));
    await Promise.all(
      senders.map((page, tab) => {
        const requests = JSON.stringify([...nevers(tab), saves[tab]]);
        return page.evaluate(
          `Promise.all(${requests}.map((each) => chrome.runtime.sendMessage(each))).then(() => 0)`,
        );
      }),
    );
    await Promise.all([...tabs, senders[1], site].map((each) => each.close()));

    await extension.stopBackground();
    expect((await options()).listing.never).toHaveLength(20);
    expect(await usernames()).toEqual(expect.arrayContaining(["ann", "bob", USERNAME]));
  });

  test("a truncated record is called damaged, and is not written over", async () => {
    const cut = await storedRecord("cut");
    await extension.stopBackground();
    expect((await options()).vault).toEqual({ state: "unreadable", problem: "damaged" });
    expect(await codeOf({ type: "unlock", passphrase })).toBe("damaged");
    expect(await codeOf({ type: "set-passphrase", passphrase })).toBe("damaged");
    expect(await codeOf({ type: "clear-cache" })).toBe("damaged");
    expect(await storedRecord()).toEqual(cut);
    await storedRecord("mend");
    expect(await usernames()).toHaveLength(4);
  });

  test("with the background stopped and no alarm, is open at minute 3 and locked at 16", async () => {
    async function stateAtMinute(minute) {
      await inExtension(
        async (activeAt) => {
          const { vault } = await chrome.storage.session.get();
          await chrome.storage.session.set({ vault: { ...vault, activeAt } });
          await chrome.alarms.clearAll();
        },
        Date.now() - minute * 60_000,
      );
      await extension.stopBackground();
      return stateOf();
    }
    expect(await stateAtMinute(3)).toBe("open");
    expect(await stateAtMinute(16)).toBe("locked");
    expect(await sessionRecord()).toBeNull();
  });

  test("after a change of passphrase is cut short, one of the two opens everything", async () => {
    const change = { type: "change-passphrase", current: passphrase, next: NEXT };
    await inExtension(async (request) => {
      chrome.runtime.sendMessage(request).catch(() => {});
      await chrome.runtime.sendMessage({ type: "options-state" });
    }, change);
    await extension.stopBackground();
    if (await codeOf({ type: "unlock", passphrase })) {
      passphrase = NEXT;
      await extension.ask({ type: "unlock", passphrase });
    }
    expect(await usernames()).toHaveLength(4);
  });

  test("leaves no origin, username, hash or key in the profile", async () => {
    file = await extension.ask({ type: "export", passphrase: PASSPHRASE });
    const { key, salt } = await sessionRecord();
    await extension.browser.close();

    const ours = (path) => /extension/i.test(path.slice(profile.length));
    // The salt is stored in clear beside the data, so finding it shows that the search works.
    expect(filesHolding(profile, [salt]).filter(ours)).not.toEqual([]);
    const { origin, id, username } = UNSEEN;
    const secrets = [new URL(origin).host, id, username, UNSEEN.hash, key, PASSPHRASE];
    expect(filesHolding(profile, secrets)).toEqual([]);
    // The browser itself remembers what is typed into pages, so only our own files count here.
    expect(filesHolding(profile, [USERNAME, hash, PASSWORD, "a.test"]).filter(ours)).toEqual([]);
  });

  test("is locked after a restart, and signs in once unlocked", async () => {
    await extension.browser.close();
    await start(profile);
    expect(await stateOf()).toBe("locked");
    expect(await codeOf({ type: "unlock", passphrase: "a wrong one" })).toBe("wrong-passphrase");
    await extension.ask({ type: "unlock", passphrase });
    expect(await autofill()).toBe(USERNAME);
  });

  test("its export, saved again as UTF-16 with CRLF, signs in from a second profile", async () => {
    await extension.browser.close();
    await start(scratch());
    const resaved = [...Buffer.from(`\ufeff${file.replaceAll("\n", "\r\n")}`, "utf16le")];
    const page = await extension.open("ui/options.html");
    const press = (label) =>
      `[...document.querySelectorAll("button")].find((each) => each.textContent.startsWith("${label}"))`;
    await until(() => page.evaluate(`Boolean(${press("Import")})`));
    await page.evaluate(`${press("Import")}.click()`);
    await until(() => page.evaluate(`Boolean(document.querySelector("dialog[open] form"))`));
    await page.evaluate(`{
      const form = document.querySelector("dialog[open] form");
      const chosen = new DataTransfer();
      chosen.items.add(new File([new Uint8Array([${resaved}])], "export.json"));
      form.querySelector("[type=file]").files = chosen.files;
      form.querySelector("[type=password]").value = ${JSON.stringify(PASSPHRASE)};
      form.requestSubmit();
    }`);
    await until(async () => (await usernames()).length === 4);
    expect((await options()).listing).toMatchObject({ never: [], cacheEntries: 0 });
    expect(await autofill()).toBe(USERNAME);
  });
});
