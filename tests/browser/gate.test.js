import { randomBytes } from "node:crypto";
import { launch } from "../support/browsers.ts";
import { fillForm, PASSWORD, submitForm } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { startGate } from "../support/gate.js";
import { leaks } from "../support/leaks.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

const OWN_CERTIFICATE = { acceptInsecureCerts: true };
const UPLOAD = 50 * 2 ** 20;

/** Waits until an application has answered, and returns what it was sent. */
const answerOn = (page) =>
  until(() => page.evaluate("JSON.parse(document.body.innerText)").catch(() => false), 100_000);

async function acceptInvitation(site, page) {
  await page.goto(await site.command("invite", "Ann"));
  await submitForm(page, { newPassword: PASSWORD });
}

describeBrowsers("the gate", (name) => {
  for (const proxy of ["nginx", "caddy", "traefik"]) {
    describeWith([proxy, "openssl"], `behind ${proxy}`, () => {
      let site, browser, page, bearer;
      beforeAll(async () => {
        [site, browser] = await Promise.all([startGate(proxy), launch(name, OWN_CERTIFICATE)]);
        page = await browser.newPage();
      });
      afterAll(() => Promise.all([browser?.close(), site?.stop()]));

      test("one login leads to the very address, and opens both applications", async () => {
        await acceptInvitation(site, page);
        const url = `/a%2Fb/c?x=%7e&long=${randomBytes(3000).toString("base64url")}&y=[1]+2`;
        await page.goto(`${site.wiki}${url}#part`);
        expect(new URL(page.url()).origin).toBe(site.url);
        await fillForm(page, { username: "ANN", password: `${PASSWORD}\n` });
        expect(await answerOn(page)).toEqual({ name: "wiki", user: "ann", url, bytes: 0 });
        expect(await page.evaluate("location.href")).toBe(`${site.wiki}${url}#part`);

        await page.evaluate((address) => location.assign(address), `${site.photos}/`);
        await until(async () => (await answerOn(page)).name === "photos");
        const [wiki, photos] = site.seen().map(([{ headers }]) => headers.cookie);
        expect([wiki, photos].map((cookie) => cookie.replace(/_\d+=[^;]+/g, ""))).toEqual(
          Array(2).fill(expect.stringMatching(/^(__Host-clipaha_(browser|pass)(; )?){2}$/)),
        );
        expect((await site.send(site.wiki, { headers: { cookie: wiki } })).status).toBe(200);
        expect((await site.send(site.photos, { headers: { cookie: wiki } })).status).toBe(401);
        expect(leaks([PASSWORD], { log: site.gate.output(), folder: site.data })).toEqual([]);
      });

      test("a WebSocket and a large upload pass", async () => {
        const greeting = page.evaluate(async () => {
          const socket = new WebSocket(`wss://${location.host}/socket`);
          return new Promise((resolve, reject) => {
            socket.onmessage = ({ data }) => resolve(data);
            socket.onerror = reject;
          });
        });
        expect(await greeting).toBe("hello ann");
        const uploaded = await page.evaluate(async (size) => {
          const body = new Blob([new Uint8Array(size)]);
          return (await fetch("/upload", { method: "POST", body })).json();
        }, UPLOAD);
        expect(uploaded).toMatchObject({ user: "ann", bytes: UPLOAD });
      });

      test("a token opens one application, and a client's own headers change nothing", async () => {
        await page.goto(`${site.url}/tokens`);
        await page.type("#name", "backup");
        await submitForm(page, { password: PASSWORD });
        const token = await page.$eval("#token", (element) => element.textContent);
        bearer = { authorization: `Bearer ${token}` };
        const forged = {
          ...{ "Remote-User": "root", Remote_User: "root" },
          ...{ "X-Forwarded-Host": new URL(site.wiki).host, "X-Forwarded-Proto": "https" },
          "X-Forwarded-Uri": "/",
        };
        const ask = (origin, more) => site.send(origin, { headers: { ...forged, ...more } });
        const admitted = await ask(site.wiki, { ...bearer, "X-Forwarded-Host": "evil.test" });
        expect(JSON.parse(admitted.text)).toEqual({
          name: "wiki",
          user: "ann",
          url: "/",
          bytes: 0,
        });
        expect((await ask(site.wiki)).status).toBe(401);
        expect((await ask(site.photos, bearer)).status).toBe(401);
        // The request line names one application, and the Host header another.
        const mixed = await site.send(site.wiki, { headers: bearer, path: `${site.photos}/` });
        expect(mixed.status).toBeGreaterThanOrEqual(400);
      });

      test("a removed user is shut out, and a stopped gate admits nobody", async () => {
        const bob = await site.command("invite", "bob");
        await site.command("remove", "ann");
        expect((await site.send(site.wiki, { headers: bearer })).status).toBe(401);
        for (const origin of [site.wiki, site.photos]) {
          await page.goto(`${origin}/`);
          expect(page.url()).toMatch(`${site.url}/login?`);
        }

        await page.goto(bob);
        await submitForm(page, { newPassword: PASSWORD });
        await page.goto(`${site.wiki}/`);
        await fillForm(page, { username: "bob", password: `${PASSWORD}\n` });
        expect(await answerOn(page)).toMatchObject({ user: "bob" });
        const { cookie } = site.seen()[0].at(-1).headers;
        await site.gate.stop();
        const { status } = await site.send(site.wiki, { headers: { cookie } });
        expect(status).toBeGreaterThanOrEqual(500);
      });
    });
  }

  describeWith(["caddy", "openssl"], "with the extension", () => {
    let site, extension;
    beforeAll(async () => {
      site = await startGate("caddy");
      extension = await launchExtension(name, OWN_CERTIFICATE);
    });
    afterAll(() => Promise.all([extension?.browser.close(), site?.stop()]));

    test("a login is offered for saving on the way to the application, and then filled", async () => {
      const plain = await launch(name, OWN_CERTIFICATE);
      await acceptInvitation(site, await plain.newPage()).finally(() => plain.close());

      const page = await extension.browser.newPage();
      await page.goto(`${site.wiki}/`);
      await fillForm(page, { username: "ann", password: `${PASSWORD}\n` });
      await answerOn(page);
      const question = await waitForPopup(page);
      await question.click("Save");
      await question.close();

      await page.goto(`${site.url}/account`);
      await Promise.all([page.waitForNavigation(), page.click("form[action='/logout'] button")]);
      await page.goto(`${site.photos}/`);
      await (await openPopup(page)).click("ann");
      expect(await answerOn(page)).toMatchObject({ name: "photos", user: "ann" });
    });
  });
});
