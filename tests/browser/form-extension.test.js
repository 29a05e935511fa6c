import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "../../scripts/shell.js";
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const LOGIN = { id: "example.com", username: "ann", level: "medium", text: "standard" };
const SAVED = "5a".repeat(32);
const REQUIRED = withAttributes(USER, "required") + withAttributes(PASS, "required minlength=8");

test.each(["chrome", "firefox"])("the loader for %s is at most 3 KB gzipped", (browser) => {
  const loader = readFileSync(join(ROOT, "dist", browser, "loader.js"));
  expect(gzipSync(loader).length).toBeLessThanOrEqual(3000);
  expect(String(loader)).not.toContain("Observer");
});

describeBrowsers("the content script", (name) => {
  const rig = formRig(name);
  const message = (type) => until(async () => (await rig.messages(type)).at(-1));

  /** Opens a page, and returns the command that fills its form with a saved account. */
  async function choose(mode, html, options) {
    await rig.open(mode, html, options);
    const { document, form, proof } = await rig.described();
    return {
      type: "fill",
      document,
      form,
      proof,
      ...LOGIN,
      hash: SAVED,
      previous: {},
      submit: true,
    };
  }
  const fill = (command) => rig.order("command", command);

  describe("on a page that has not opted in", () => {
    test("sends no message, whatever the page and the user do", async () => {
      await rig.open("extension", `<form method="post" action="/login">${USER + PASS + GO}</form>`);
      await rig.page.evaluate(() => {
        const box = document.body.appendChild(document.createElement("div"));
        box.hidden = true;
        for (let i = 0; i < 20_000; i++) box.append(document.createElement("span"));
      });
      await rig.page.click("#pass");
      await rig.page.keyboard.type("x\n");
      await rig.sent();
      expect(await rig.order("command", { type: "scan" })).toBeNull();
      expect(await rig.order("messages")).toEqual([]);
      expect(await rig.order("log")).toEqual([]);
    });

    test("passes on a result, and only one that it knows", async () => {
      for (const content of ["accepted", "maybe", "rejected"]) {
        await rig.open("extension", `<meta name="clipaha-result" content="${content}">`);
      }
      expect(await rig.order("messages")).toEqual([
        { type: "result", accepted: true },
        { type: "result", accepted: false },
      ]);
    });

    test("finds a late form that never had the focus when asked to scan", async () => {
      await rig.open("extension", "");
      await rig.page.evaluate((html) => (document.body.innerHTML = html), form());
      expect(await rig.order("command", { type: "scan" })).toBe(true);
      expect(await rig.messages("form-found")).toHaveLength(1);
    });
  });

  test("describes the focused form, or else the first that can be filled", async () => {
    const register = form(`data-clipaha="a.test"`, USER + NEW + GO);
    await rig.open("extension", register + form("", withAttributes(USER, `value="Ann"`) + PASS));
    const { document } = await message("form-found");
    expect(await rig.described()).toEqual({
      ...LOGIN,
      document,
      form: 1,
      username: "Ann",
      nameKind: "username",
      aliases: [],
      previousLevels: [],
      fillable: true,
      sameOriginAction: true,
      focused: false,
    });
    await rig.page.focus("#new");
    expect(await rig.described()).toMatchObject({ id: "a.test", fillable: false, focused: true });
  });

  test("has a button in the field that only opens the popup, and only for the user", async () => {
    await rig.open("extension", `<dialog>${form()}</dialog>`);
    await rig.page.$eval("dialog", (dialog) => dialog.showModal());
    await rig.page.click("#user");
    await until(() => rig.has("clipaha-button"));
    await rig.page.$eval("clipaha-button", (host) => host.click());
    const { x, y, width, height } = await (await rig.page.$("#pass")).boundingBox();
    await rig.page.mouse.click(x + width - 16, y + height / 2);
    await message("open-popup");
    expect(await rig.messages("open-popup")).toHaveLength(1);
    expect(await rig.page.evaluate(() => document.activeElement.id)).toBe("user");
    expect(await rig.events("securitypolicyviolation")).toEqual([]);
    expect(rig.requests()).toEqual([]);
    await rig.page.$eval("#user", (input) => input.blur());
    expect(await rig.has("clipaha-button")).toBe(false);
  });

  test("fails closed when the background refuses and the page has no script", async () => {
    await rig.open("extension", form());
    await rig.submit({ pass: "refuse" });
    expect(await rig.error()).toMatchObject({ code: "failed" });
    await rig.settle();
    expect(rig.requests()).toEqual([]);
  });

  test("handles a form in a frame of another origin", async () => {
    const fields = withAttributes(USER, `value="ann"`) + withAttributes(PASS, `value="secret"`);
    rig.site.routes["/frame"] = `${form("", fields)}<script src="/send.js"></script>`;
    rig.site.routes["/send.js"] = "onload = () => document.forms[0].requestSubmit()";
    await rig.open("extension", `<iframe src="${rig.site.url("/frame", "other.test")}"></iframe>`);
    expect(await rig.sent()).toEqual({ username: "ann", hash: hashOf("secret") });
  });

  describe("beside the page's script", () => {
    /** Fires messages as a page's script does, and returns which of them were taken. */
    const send = (...details) =>
      rig.page.$eval(
        "form",
        (form, details) =>
          details.map(
            (detail) =>
              !form.dispatchEvent(
                new CustomEvent("clipaha:to-extension", { detail, cancelable: true }),
              ),
          ),
        details.map((detail) => JSON.stringify({ version: 1, ...detail })),
      );

    test("lets the page hash when the background refuses", async () => {
      await choose("both", form());
      await rig.submit({ pass: "refuse" });
      expect((await rig.sent()).hash).toBe(hashOf("refuse"));
      expect([await rig.log(), await rig.pageLog()]).toEqual([["hash medium"], ["hash medium"]]);
    });

    test.each([
      ["the background dies", () => rig.order("die")],
      [
        "the content script falls silent",
        () =>
          rig.page.evaluate(() =>
            addEventListener("clipaha:to-extension", (event) => event.stopPropagation(), true),
          ),
      ],
    ])("lets the page hash when %s halfway", async (_, die) => {
      await choose("both", form());
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await die();
      await until(async () => (await rig.pageLog()).length);
      await rig.page.evaluate(() => window.hasher.finish());
      expect((await rig.sent()).hash).toBe(hashOf("slow"));
    });

    test("does not let the page hash after a cancel in the popup", async () => {
      await choose("both", form());
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.order("cancel");
      expect(await rig.error()).toMatchObject({ code: "aborted" });
      expect(await rig.pageLog()).toEqual([]);
    });

    test("passes on report(), even for a form that has left the page", async () => {
      await choose("both", form());
      await rig.page.$eval("form", (form) => {
        form.remove();
        window.Clipaha.report(form, true);
      });
      expect(await message("result")).toEqual({ type: "result", accepted: true });
    });

    test("speaks version 1 as documented, and no other", async () => {
      await choose("extension", form());
      await rig.page.$eval("form", (form) =>
        form.addEventListener("clipaha:to-page", ({ detail }) => (window.answer = detail)),
      );
      const request = { type: "hash", request: 7, ...LOGIN, password: "secret" };
      const taken = await send({ ...request, version: 2 }, { type: "open-popup" }, request);
      expect(taken).toEqual([false, false, true]);
      const answer = JSON.parse(await until(() => rig.page.evaluate(() => window.answer)));
      expect(answer).toEqual({ version: 1, type: "done", request: 7, hash: hashOf("secret") });
    });

    test("bounds a page's open requests, and its messages to the background", async () => {
      await choose("extension", form());
      const warm = (_, request) => ({ type: "warm", level: "low", request });
      const taken = await send(...Array.from({ length: 20 }, warm));
      expect(taken.filter(Boolean)).toHaveLength(8);
      await send(...Array(300).fill({ type: "result", accepted: true }));
      expect((await rig.messages("result")).length).toBeLessThanOrEqual(100);
    });
  });

  describe.each(["extension", "both"])("with %s", (mode) => {
    test("tells the background of the new password's hash when one is submitted", async () => {
      await choose(mode, form("", USER + PASS + NEW + GO));
      await rig.submit({ new: "fresh" });
      await rig.sent();
      expect(await rig.messages("submitted")).toEqual([
        { type: "submitted", ...LOGIN, hash: hashOf("fresh"), newPassword: true },
      ]);
    });

    test("autofills required fields for one submit, with the password input empty", async () => {
      const plaintext = REQUIRED.replace("minlength", `data-clipaha-plaintext="typed" minlength`);
      const command = await choose(
        mode,
        form(`data-clipaha-previous-levels="low"`, plaintext + GO),
      );
      await rig.set({ user: "bob", pass: "half typed" });
      await rig.page.$eval("form", (form) => {
        form.onsubmit = () => void (window.seen = [form.pass.value, form.checkValidity()]);
      });
      expect(await fill(command)).toBe("filled");
      expect(await rig.sent()).toEqual({ username: "ann", hash: SAVED });
      expect(await rig.page.evaluate(() => window.seen)).toEqual(["", true]);
      await until(() => rig.has("#pass:required:invalid"));
      expect(await rig.log()).toEqual([]);

      await fill({ ...command, previous: { low: "1".repeat(64) } });
      expect(await rig.sent(2)).toEqual({ username: "ann", hash: SAVED, hash_low: "1".repeat(64) });
    });

    test.each([true, false])("autofills a React form once, submit-at-once %s", async (submit) => {
      const command = await choose(mode, `<div id="root"></div><script src="/react.js"></script>`);
      await fill({ ...command, submit });
      if (!submit) {
        expect(await rig.text("[role=status]")).toMatch(/filled/);
        expect(await rig.page.$eval("form", (form) => new FormData(form).has("hash"))).toBe(false);
        await rig.page.keyboard.press("Enter");
      }
      expect(await rig.sent()).toEqual({ username: "ann", hash: SAVED, state: "ann" });
      await rig.settle();
      expect(rig.requests()).toHaveLength(1);
    });

    test("autofills through a proof, so that the hash is not sent", async () => {
      rig.site.routes["/nonce"] = "0".repeat(32);
      const proof = `data-clipaha-proof="challenge" data-clipaha-endpoint="/nonce"`;
      await fill(await choose(mode, form(proof, REQUIRED + GO), { secure: false }));
      const { hash } = await rig.sent();
      expect(hash).toMatch(/^[\da-f]{64}$/);
      expect(hash).not.toBe(SAVED);
    });

    test("autofills only the current password of a change form, and waits for the new one", async () => {
      await fill(await choose(mode, form("", REQUIRED + NEW + GO)));
      await rig.page.type("#new", "fresh\n");
      expect(await rig.sent()).toEqual({ username: "ann", hash: SAVED, new_hash: hashOf("fresh") });
    });

    test("keeps the autofilled hash back if the action changes while a new password is hashed", async () => {
      await fill(await choose(mode, form("", REQUIRED + NEW + GO)));
      await rig.page.type("#new", "slow\n");
      await rig.halfway();
      await rig.page.$eval(
        "form",
        (form, to) => (form.action = to),
        rig.site.url("/login", "other.test"),
      );
      await rig.finish();
      expect(await rig.error()).toMatchObject({ code: "failed" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });

    test("autofills and waits in a required field for its one-time code", async () => {
      await fill(await choose(mode, form("", `${REQUIRED}<input name="code" required>${GO}`)));
      await rig.page.keyboard.type("12\n");
      expect(await rig.sent()).toEqual({ username: "ann", hash: SAVED, code: "12" });
    });

    test("drops the autofilled hash when the user types a password", async () => {
      await fill({ ...(await choose(mode, form("", REQUIRED + GO))), submit: false });
      await rig.page.type("#pass", "typed after\n");
      expect((await rig.sent()).hash).toBe(hashOf("typed after"));
      expect(await rig.has("#pass:required")).toBe(true);
    });

    test("does not release it once the username, the level or the action has changed", async () => {
      const away = `<button id="away" formaction="${rig.site.url("/login", "other.test")}"></button>`;
      await fill({ ...(await choose(mode, form("", USER + PASS + GO + away))), submit: false });
      const setLevel = (level) =>
        rig.page.$eval("form", (f, to) => (f.dataset.clipahaLevel = to), level);
      const refusal = (index) => until(async () => (await rig.events("clipaha:error"))[index]);

      await rig.press("away");
      expect(await refusal(0)).toMatchObject({ code: "unsupported", field: "action" });
      await setLevel("low");
      await rig.press();
      expect(await refusal(1)).toMatchObject({ code: "invalid-input", field: "password" });
      await setLevel("medium");
      await rig.submit({ user: "bob", pass: "" });
      expect(await refusal(2)).toMatchObject({ code: "invalid-input", field: "password" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });
  });

  test("refuses a fill that was chosen for an earlier document", async () => {
    const earlier = await choose("extension", form());
    await choose("extension", form());
    expect(await fill(earlier)).toBe("changed");
    expect(await rig.page.$eval("#user", (input) => input.value)).toBe("");
  });

  test.each([
    [
      "its action, behind an input named action",
      (to) => form(`action="${to}"`, `${USER + PASS}<input name="action">`),
    ],
    ["its button", (to) => form("", USER + PASS + withAttributes(GO, `formaction="${to}"`))],
    ["a base element", (to) => form() + `<base href="${to}">`],
  ])("refuses to fill a form that goes to another origin by %s", async (_, html) => {
    const command = await choose("extension", html(rig.site.url("/login", "other.test")));
    expect(await fill(command)).toBe("cross-origin-action");
  });
});
