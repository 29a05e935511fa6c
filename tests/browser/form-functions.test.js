// credentials(), translate() and the hash that starts before Enter.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { form, formRig, GO, hashOf, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";
import { ISOLATED } from "../support/serve.ts";

const LOGIN = { username: "ann", hash: hashOf("secret") };
const SAVED = "5a".repeat(32);
const MODULE = `<script src="/page.js" data-module></script>`;
const CHALLENGE = `data-clipaha-proof="challenge" data-clipaha-endpoint="/nonce"`;

describeEngines("the page's functions", (name) => {
  const rig = formRig(name);
  const logged = (line) => until(async () => (await rig.log()).includes(line));
  const credentials = () =>
    rig.page.$eval("form", (form) =>
      window.Clipaha.credentials(form).catch(({ name, code, message }) => ({
        name,
        code,
        message,
      })),
    );

  describe.each(rig.modes("script", "extension", "both"))("with %s", (mode) => {
    async function open(html, module = "") {
      await rig.open(mode, html + (mode === "extension" ? module : ""));
      if (mode !== "script") await rig.described();
    }

    test("credentials() gives exactly our fields, and hashes once for what the form holds", async () => {
      const fields = `${USER + withAttributes(PASS, `data-clipaha-plaintext="typed"`)}<input name="x">`;
      await open(form(`data-clipaha-previous-levels="low"`, fields + GO), MODULE);
      await rig.set({ user: "ANN", pass: "secret" });
      const expected = { ...LOGIN, hash_low: hashOf("secret", { level: "low" }), typed: "secret" };
      expect(await Promise.all([credentials(), credentials()])).toEqual([expected, expected]);
      expect(await credentials()).toEqual(expected);
      expect(await rig.log()).toEqual(["hash medium", "hash low"]);
      await rig.set({ pass: "other" });
      expect((await credentials()).hash).toBe(hashOf("other"));
      if (mode === "script") return;

      expect(await rig.messages("submitted")).toHaveLength(2);
      await rig.fill({ hash: SAVED, previous: { low: "1".repeat(64) }, submit: false });
      expect(await credentials()).toEqual({
        username: "ann",
        hash: SAVED,
        hash_low: "1".repeat(64),
      });
    });

    test("credentials() gives each caller a proof of its own, from one hash", async () => {
      let nonces = 0;
      rig.site.routes["/nonce"] = () => String(++nonces).repeat(32);
      await open(form(CHALLENGE), MODULE);
      await rig.page.$eval("form", (form) => {
        form.onsubmit = () => ((window.first = window.Clipaha.credentials(form)), false);
      });
      await rig.submit();
      expect((await until(() => rig.page.evaluate(() => window.first))).nonce).toBe("1".repeat(32));
      expect((await credentials()).nonce).toBe("2".repeat(32));
      if (mode !== "extension") expect(await rig.hashCount()).toBe(1);
    });

    test("hashes in a pause, shows and tells nothing, and submits that hash", async () => {
      await open(form());
      await rig.type();
      await logged("early medium");
      expect(await rig.has("[aria-busy], progress")).toBe(false);
      expect(await rig.events("clipaha:hashed")).toEqual([]);
      expect(await rig.page.$eval("form", (form) => new FormData(form).has("hash"))).toBe(false);
      if (mode !== "script") expect(await rig.messages("submitted")).toEqual([]);
      await rig.page.keyboard.press("Enter");
      expect(await rig.sentOnce()).toEqual(LOGIN);
      expect(await rig.hashCount()).toBe(1);
    });

    test("the next key cancels an early hash, and a submission takes over its progress", async () => {
      await open(form());
      await rig.type("slow");
      await logged("early medium");
      await rig.page.keyboard.type("x");
      await logged("let go");
      await rig.page.keyboard.press("Backspace");
      const before = await rig.hashCount();
      await until(async () => (await rig.hashCount()) > before);
      await rig.page.keyboard.press("Enter");
      await rig.halfway();
      await rig.finish();
      expect((await rig.sent()).hash).toBe(hashOf("slow"));
      expect(await rig.log()).not.toContain("hash medium");
    });
  });

  test("a manager's fill starts the hash, and a value changed unannounced is hashed afresh", async () => {
    await rig.open("script", form());
    await rig.set({ user: "ann", pass: "secret" });
    await rig.page.$eval("#pass", (input) =>
      input.dispatchEvent(new Event("input", { bubbles: true })),
    );
    await logged("early medium");
    await rig.submit({ pass: "other" });
    expect((await rig.sent()).hash).toBe(hashOf("other"));
  });

  test("attach(form, { early: false }) hashes only at submission", async () => {
    await rig.open("script", form() + form(`data-clipaha-level="low"`).replaceAll("id=", "class="));
    await rig.page.$eval("form", (form) => window.Clipaha.attach(form, { early: false }));
    await rig.type();
    // The other form's pause begins later, so it has passed for both when that one hashes.
    await rig.page.type(".user", "bob");
    await rig.page.type(".pass", "x");
    await logged("early low");
    expect(await rig.log()).not.toContain("early medium");
    await rig.press();
    expect(await rig.sent()).toEqual(LOGIN);
  });

  test("the extension is told that a hash is early", async () => {
    await rig.open("script", form());
    await rig.page.$eval("form", (form) => {
      window.asked = [];
      form.addEventListener("clipaha:to-extension", ({ detail }) =>
        window.asked.push(JSON.parse(detail).type),
      );
    });
    await rig.type();
    await logged("early medium");
    const asked = await rig.page.evaluate(() => window.asked);
    expect([asked.includes("hash-early"), asked.includes("hash")]).toEqual([true, false]);
  });

  rig.withExtension.test.each([
    ["an isolated page hashes by itself", ISOLATED, "fake"],
    ["an ordinary page does not", {}, "extension"],
  ])("where the extension has one thread, %s", async (_, headers, engine) => {
    await rig.open("both", "");
    await rig.order("settings", { allCores: false });
    await rig.open("both", form(), { headers });
    await rig.page.click("#user");
    // The button appears once the settings have arrived.
    await until(() => rig.has("clipaha-button"));
    await rig.submit();
    expect(await rig.sent()).toEqual(LOGIN);
    expect(await rig.events("clipaha:hashed")).toMatchObject([{ engine }]);
  });

  test("credentials() rejects by name, and stops at its signal", async () => {
    await rig.open("script", form());
    await rig.set({ user: "ann" });
    const message = "The password is empty.";
    expect(await credentials()).toEqual({ name: "ClipahaError", code: "invalid-input", message });
    expect(await rig.text("[role=alert]")).toBe(message);

    await rig.set({ pass: "slow" });
    await rig.page.$eval("form", (form) => {
      const { signal } = (window.controller = new AbortController());
      window.code = window.Clipaha.credentials(form, { signal }).catch(({ code }) => code);
    });
    await rig.halfway();
    expect(await rig.page.evaluate(() => (window.controller.abort(), window.code))).toBe("aborted");
    expect(await rig.log()).toEqual(["hash medium", "let go"]);
    expect(await rig.has("[role=alert], progress")).toBe(false);
  });

  test("credentials() gives the username alone in a step that has no password", async () => {
    await rig.open("script", form("", USER + GO));
    await rig.set({ user: "ANN" });
    expect(await credentials()).toEqual({ username: "ann" });
  });

  test.each([
    ["a login", PASS, LOGIN],
    ["a step without a password", `<input id="pass">`, { username: "ann" }],
  ])("credentials() names the username of %s whose input has no name", async (_, rest, fields) => {
    await rig.open("script", form("", USER.replace(`name="username"`, "") + rest));
    await rig.set({ user: "ANN", pass: "secret" });
    expect(await credentials()).toEqual(fields);
  });

  test("credentials() of a second copy of the script uses the first copy's hash", async () => {
    await rig.open("script", `${form()}<script src="/page.js"></script>`);
    await rig.page.$eval("form", (form) => {
      form.onsubmit = () => ((window.fields = window.Clipaha.credentials(form)), false);
    });
    await rig.submit();
    expect(await until(() => rig.page.evaluate(() => window.fields))).toEqual(LOGIN);
    expect(await rig.pageLog()).toEqual([]);
  });

  test("translate() replaces the texts by key, as text", async () => {
    await rig.open(
      "script",
      form() + form(`data-clipaha-x="" id="odd"`, `${USER + PASS}<button id="odd-go">`),
    );
    await rig.page.evaluate(() =>
      window.Clipaha.translate({
        cancel: "Stopp",
        aborted: "Aus.",
        "form-unsupported": "<b>{field}</b>",
      }),
    );
    await rig.submit({ pass: "slow" });
    await rig.halfway();
    expect(await rig.text(".clipaha-progress button")).toBe("Stopp");
    await rig.page.click(".clipaha-progress button");
    expect(await rig.text(".clipaha-cancelled")).toBe("Aus.");
    await rig.press("odd-go");
    expect(await rig.text("#odd [role=alert]")).toBe("<b>data-clipaha-x</b>");
  });

  rig.withExtension.describe("through the built files, a SPAKE2+ login", () => {
    // A point on the curve, from a server that cannot know the record.
    const SHARE = JSON.stringify({
      share:
        "046b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c2964fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
    });
    const refusing = (status, body) => ({ status, body });
    const second = (reply) => (request) => (request.body.includes("proof=") ? reply : SHARE);
    const FAILURES = [
      [second(refusing(401, `{"error":"Wrong password, ann."}`)), "Wrong password, ann."],
      [second(refusing(401, "")), "The username or password is wrong."],
      [refusing(429, "<html>"), "There were too many attempts."],
      [refusing(400, "<html>"), "This form has expired."],
      [() => Promise.reject(new Error("The connection breaks.")), "The site did not answer."],
      [second(`{"confirmation":"00"}`), "The site could not prove"],
    ];
    const fields = `${USER + PASS}<input id="new" type="password" autocomplete="new-password"
      data-clipaha-name="new_hash">${GO}`;
    const CHANGE = form(`data-clipaha-proof="spake2plus" data-clipaha-endpoint="/spake"`, fields);
    const alert = () => until(() => rig.text("[role=alert]"));

    // The stand-in background hashes, and the built script or content script proves.
    test.each(["both", "extension"])("names each failure, with %s", async (mode) => {
      await rig.open(mode, CHANGE, { src: "/clipaha.js" });
      await rig.described();
      for (const [reply, message] of FAILURES) {
        rig.site.routes["/spake"] = reply;
        await rig.submit({ new: "fresh" });
        expect(await alert()).toContain(message);
        expect(await rig.page.$$("[role=alert]")).toHaveLength(1);
      }
      expect(rig.requests()).toEqual([]);
    });

    test("rejects credentials() with the module's own ClipahaError, in the chosen language", async () => {
      rig.site.routes["/spake"] = refusing(429, "");
      await rig.open("extension", CHANGE);
      await rig.described();
      await rig.set({ user: "ann", pass: "secret" });
      const failure = await rig.page.evaluate(`(async () => {
        const { credentials, translate, ClipahaError } = await import("/lib/index.js");
        translate((await import("/lib/locales/fr.js")).default);
        return credentials(document.forms[0]).catch((error) => [error instanceof ClipahaError, error.message]);
      })()`);
      expect(failure).toEqual([true, expect.stringContaining("trop de tentatives")]);
    });

    test("says so in German when the proof's file does not load", async () => {
      const german = readFileSync(join(ROOT, "dist/clipaha-de.js"), "utf8");
      rig.site.routes["/clipaha-spake2plus.js"] = { status: 404 };
      await rig.open("both", CHANGE, { src: "/clipaha.js" });
      await rig.page.evaluate(german);
      await rig.described();
      await rig.submit();
      expect(await alert()).toContain("Ein Teil dieser Seite wurde nicht geladen.");
    });
  });
});
