// A change of password with the real pass behind the real host, and what can go wrong on the way.
// At no instant may the password that the site holds be missing from the manager.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startManagers } from "../support/managers.ts";
import { commandOf, family } from "../support/memory.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";
import { serve } from "../support/serve.ts";

const [OLD, NEW] = ["the old password", "a generated new password"];

const changeForm = (username) => `<!doctype html><title>Change</title>
  <form method="post" action="/change" data-clipaha="localhost" data-clipaha-level="low">
    <input name="username" autocomplete="username" value="${username}" readonly>
    <input type="password" autocomplete="current-password" data-clipaha-name="hash" required>
    <input type="password" autocomplete="new-password" data-clipaha-name="new_hash" required>
    <button>Change</button>
  </form>`;

describeWith(["pass", "gpg"], "a change of password", () => {
  describeBrowsers("from a manager's entry", (name) => {
    let managers, extension, site, page, origin, username, request;
    /** Set once the change has reached the site, which then waits to be told its answer. */
    let report;
    let users = 0;

    beforeAll(async () => {
      site = await serve({
        "/": () => changeForm(username),
        "/change": async () => {
          const result = await new Promise((resolve) => (report = resolve));
          return `<!doctype html><meta name="clipaha-result" content="${result}">`;
        },
      });
      origin = new URL(site.url("/", "localhost")).origin;
      managers = await startManagers(0, ["pass"]);
      extension = await managers.launch(name);
      page = await extension.browser.newPage();
    });
    afterAll(async () => {
      await extension?.browser.close();
      await Promise.all([managers?.stop(), site?.close()]);
    });

    beforeEach(async () => {
      [username, report] = [`user${users++}`, undefined];
      const key = await managers.call("pass", "add", origin, username, OLD);
      await page.goto(origin);
      const { target } = (await extension.state(page)).form;
      await extension.ask({ type: "pair", target });
      const current = { source: "manager", entry: { manager: "pass", key } };
      const fields = { target, username, current, newPassword: NEW, generated: true };
      expect(await extension.ask({ type: "new-password", ...fields })).toMatchObject({
        reason: "first-use",
      });
      request = { type: "answer-manager", tabId: target.tabId, confirmed: true };
    });

    const siteFolder = () => join(managers.home, ".password-store/web", new URL(origin).host);

    async function stored() {
      const all = await managers.passwords("pass", origin);
      return all.flatMap(([owner, password]) => (owner === username ? [password] : [])).sort();
    }

    async function reachTheSite() {
      await until(() => report, 100_000);
      expect(await stored()).toEqual([NEW, OLD]);
    }

    async function leaves(password) {
      const folder = () => readdirSync(siteFolder()).filter((file) => file.startsWith(username));
      await until(() => folder().length === 1);
      expect(await stored()).toEqual([password]);
    }

    /** Meanwhile the site's folder names a reader whose key gpg lacks, so nothing can be written. */
    async function whileRefusing(work) {
      const readers = join(siteFolder(), ".gpg-id");
      writeFileSync(readers, `${"0".repeat(40)}\n`);
      return work().finally(() => rmSync(readers));
    }

    test("that the site rejects is withdrawn", async () => {
      await extension.ask(request);
      await reachTheSite();
      report("rejected");
      await leaves(OLD);
    });

    test("goes on when the popup closes", async () => {
      const popup = await extension.open(`ui/popup.html?tab=${request.tabId}`);
      await popup.evaluate((request) => void chrome.runtime.sendMessage(request), request);
      await popup.close();
      await reachTheSite();
      report("accepted");
      await leaves(NEW);
    });

    test("is finished by a new host if the first is killed", async () => {
      await extension.ask(request);
      await reachTheSite();
      const isHost = (pid) => commandOf(pid).join(" ").includes("clipaha_host");
      const hosts = () => family(extension.browser.process().pid).filter(isHost);
      expect(hosts()).toHaveLength(1);
      process.kill(hosts()[0], "SIGKILL");
      await until(() => hosts().length === 0);
      report("accepted");
      await leaves(NEW);
    });

    test("is not sent if the manager refuses to take it", async () => {
      const { error } = await whileRefusing(() => extension.send(request));
      expect(error.code).toMatch(/^host-/);
      expect([report, await stored()]).toEqual([undefined, [OLD]]);
    });

    test("keeps both passwords if the manager refuses the update, until the user tries again", async () => {
      await extension.ask(request);
      await reachTheSite();
      const state = await whileRefusing(() => {
        report("accepted");
        return extension.state(page, ({ failure }) => failure);
      });
      expect(await stored()).toEqual([NEW, OLD]);
      expect(state.lastLogin).toMatchObject({ result: "accepted", offer: "manager" });
      await extension.saveLogin(page);
      await leaves(NEW);
    });
  });
});
