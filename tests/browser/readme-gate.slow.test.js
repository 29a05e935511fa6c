// The README's first steps with the gate, as they stand there but for the ports.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { fillForm, PASSWORD, submitForm } from "../support/demo.ts";
import { freePort, scratch, start, until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

const README = readFileSync(join(ROOT, "README.md"), "utf8");
const [SECTION] = /^## Put it in front of an application$.*?^## /ms.exec(README);

describeBrowsers("the README's gate", (name) => {
  describeWith(["caddy"], "on one computer", () => {
    const running = [];
    let browser;
    afterAll(() => Promise.all([browser?.close(), ...running.map((each) => each.stop())]));

    test("leads from an invitation to a page behind the login", async () => {
      const [gatePort, proxyPort, appPort] = await Promise.all([0, 1, 2].map(freePort));
      const section = SECTION.replace(/8800|8080/g, (port) =>
        port === "8800" ? proxyPort : appPort,
      );
      const [gate, app, proxy] = [...section.matchAll(/^```sh\n(.*?)^```/gms)].map(([, sh]) => sh);
      const cwd = scratch();
      for (const folder of [".venv", "docs"]) symlinkSync(join(ROOT, folder), join(cwd, folder));
      const env = {
        CLIPAHA_PORT: String(gatePort),
        PYTHONUNBUFFERED: "1",
        XDG_DATA_HOME: cwd,
        XDG_CONFIG_HOME: cwd,
      };
      for (const [commands, ready] of [
        [gate, /listens at/],
        [app, /Serving HTTP/],
        [proxy, /serving initial configuration/],
      ]) {
        running.push(await start("sh", ["-ec", commands], { ready, cwd, env }));
      }

      browser = await launch(name);
      const page = await browser.newPage();
      await page.goto(/^http\S+/m.exec(running.at(-1).output())[0]);
      await submitForm(page, { newPassword: PASSWORD });
      await page.goto(/<(http:.*?)>/.exec(section)[1]);
      expect(new URL(page.url()).hostname).toBe("auth.localhost");
      await fillForm(page, { username: "ann", password: `${PASSWORD}\n` });
      const text = () => page.evaluate("document.body.innerText").catch(() => "");
      await until(async () => (await text()).includes("glossary.md"));
      expect(page.url()).toBe(`http://app.localhost:${proxyPort}/`);
    });
  });
});
