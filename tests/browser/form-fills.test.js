// What the extension fills beyond a plain login: new passwords, a username alone, a fixed username.
import { createHash } from "node:crypto";
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const OLD = "5a".repeat(32);
const FRESH = "6b".repeat(32);
const REPEAT = `<input id="again" type="password" name="again" autocomplete="new-password" required>`;
const NEW_TWICE =
  withAttributes(NEW, `required minlength="12" data-clipaha-plaintext="typed"`) + REPEAT;
const CURRENT = withAttributes(PASS, `required data-clipaha-plaintext="typed_old"`);
const REGISTER = USER + NEW_TWICE + GO;
const CHANGE = withAttributes(USER, `readonly value="Ann"`) + CURRENT + NEW_TWICE + GO;
const proof = (name) => `data-clipaha-proof="${name}" data-clipaha-endpoint="/endpoint"`;

describeBrowsers("filling a form", (name) => {
  const rig = formRig(name);
  const passwords = () =>
    rig.page.$$eval("[type=password]", (inputs) => inputs.map(({ value }) => value).join(""));

  async function showAgain() {
    await rig.page.$eval("form", (form) => (form.hidden = true));
    await until(async () => !(await rig.has(".clipaha-filled")));
    await rig.page.$eval("form", (form) => (form.hidden = false));
  }

  describe.each(["extension", "both"])("with a new password and %s", (mode) => {
    const open = (html) => rig.open(mode, html);

    test.each([
      ["a registration", REGISTER, {}],
      ["a change", CHANGE, { hash: OLD }],
    ])("%s sends the hashes alone, and the inputs stay empty", async (_, fields, current) => {
      await open(form("", fields));
      await rig.page.$eval("form", (form) => {
        form.new.value = "half typed";
        form.onsubmit = () => void (window.handled = (window.handled ?? 0) + 1);
      });
      expect(await rig.described()).toMatchObject({ newPassword: true, fillable: !!current.hash });
      expect(await rig.fill({ newHash: FRESH, ...current })).toBe("filled");
      expect(await rig.sentOnce()).toEqual({ username: "ann", new_hash: FRESH, ...current });
      expect(await passwords()).toBe("");
      expect(await rig.page.evaluate(() => window.handled)).toBe(1);
      expect(await rig.messages("submitted")).toMatchObject([{ hash: FRESH, newPassword: true }]);
      await until(() => rig.has("#new:enabled:required"));
    });

    test("a device gets the new verifier, sealed at a change", async () => {
      rig.site.routes["/endpoint"] = "0".repeat(32);
      const verifier = createHash("sha256").update(FRESH, "hex").digest("hex");
      await open(form(proof("challenge"), REGISTER));
      await rig.fill({ newHash: FRESH });
      expect(await rig.sent()).toEqual({ username: "ann", new_hash: verifier });

      await open(form(proof("challenge"), CHANGE));
      await rig.fill({ newHash: FRESH, hash: OLD });
      const sent = await rig.sent();
      expect(Object.keys(sent).sort()).toEqual(["hash", "new_hash", "nonce", "username"]);
      for (const secret of [OLD, FRESH, verifier])
        expect(Object.values(sent)).not.toContain(secret);
    });
  });

  test.each([
    ["extension", "/page.js"],
    ["both", "/clipaha.js"],
  ])("a SPAKE2+ site gets the new password's record with %s and %s", async (mode, src) => {
    await rig.open(mode, form(proof("spake2plus"), REGISTER), { src });
    await rig.fill({ newHash: FRESH });
    const new_hash_record = expect.stringMatching(/^[\da-f]{194}$/);
    expect(await rig.sent()).toEqual({ username: "ann", new_hash_record });
  });

  describe.each(["extension", "both"])("with %s", (mode) => {
    test.each([
      ["two pages", USER + GO, withAttributes(USER, `type="hidden" value="Ann"`) + PASS + GO],
      ["one form", USER + withAttributes(PASS, "hidden") + GO, null],
    ])("a login over %s gets the name first, then the hash", async (_, first, second) => {
      await rig.open(mode, form("", first));
      const step = await rig.described();
      expect([step.usernameOnly, step.fillable, step.newPassword]).toEqual([
        true,
        false,
        undefined,
      ]);
      expect(await rig.fill({ hash: OLD })).toBe("changed");
      expect(await rig.fill()).toBe("filled");
      expect(await rig.sentOnce()).toEqual({ username: "ann" });
      expect(await rig.events("clipaha:filled")).toEqual([]);

      if (second) await rig.open(mode, form("", second));
      else await rig.page.$eval("#pass", (input) => (input.hidden = false));
      expect(await rig.fill({ hash: OLD })).toBe("filled");
      expect(await rig.sent(second ? 1 : 2)).toEqual({ username: "ann", hash: OLD });
      expect(await rig.events("clipaha:filled")).toEqual([{ type: "clipaha:filled" }]);
    });

    test("leaves the cursor in an empty one-time code, even one that is not required", async () => {
      const code = `<input name="code" autocomplete="one-time-code">`;
      await rig.open(mode, form("", USER + CURRENT + code + GO));
      await rig.fill({ hash: OLD });
      await rig.page.keyboard.type("12\n");
      expect(await rig.sentOnce()).toEqual({ username: "ann", hash: OLD, code: "12" });
    });

    test.each([
      ["five minutes", (elapse) => elapse(5 * 60_000)],
      ["the page hides the form", showAgain],
      ["the vault locks", () => rig.order("command", { type: "forget" })],
    ])("drops a filled hash after %s", async (_, wait) => {
      const elapse = (detail) =>
        rig.page.evaluate((detail) => dispatchEvent(new CustomEvent("elapse", { detail })), detail);
      await rig.open(mode, form());
      await rig.fill({ hash: OLD, submit: false });
      await elapse(5 * 60_000 - 1);
      expect(await rig.has(".clipaha-filled")).toBe(true);
      await wait(elapse);
      expect(await rig.has(".clipaha-filled")).toBe(false);
      await rig.press();
      expect(await rig.error()).toMatchObject({ code: "invalid-input", field: "password" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });

    test("a second fill replaces the first in a form that posts by script", async () => {
      await rig.open(mode, form());
      await rig.page.$eval("form", (form) => {
        const body = () => new URLSearchParams(new FormData(form));
        form.onsubmit = () => (fetch("/login", { method: "POST", body: body() }), false);
      });
      await rig.fill({ hash: OLD });
      await rig.sent();
      await rig.fill({ hash: FRESH });
      expect((await rig.sent(2)).hash).toBe(FRESH);
      await rig.type("typed", "");
      await rig.page.click("#go");
      expect((await rig.sent(3)).hash).toBe(hashOf("typed"));
    });
  });

  test.each(["readonly", "disabled", `type="hidden"`, "hidden"])(
    "a username that is %s is reported as fixed, and never overwritten",
    async (attribute) => {
      await rig.open(
        "extension",
        form("", withAttributes(USER, `${attribute} value="Ann"`) + PASS + GO),
      );
      expect(await rig.described()).toMatchObject({ fixedUsername: true, username: "Ann" });
      expect(await rig.fill({ username: "bob", hash: OLD })).toBe("changed");
      expect(await rig.fill({ hash: OLD })).toBe("filled");
      expect(await rig.sent()).toEqual({ username: "ann", hash: OLD });
      expect(await rig.page.$eval("#user", (input) => input.value)).toBe("Ann");
    },
  );
});
