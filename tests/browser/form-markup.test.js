import { createHash, createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const REPEAT = `<input id="again" type="password" name="again" autocomplete="new-password">`;
const PLAINTEXT = USER + withAttributes(PASS, `data-clipaha-plaintext="typed"`) + GO;
const CHALLENGE = `data-clipaha-proof="challenge" data-clipaha-endpoint="/nonce"`;
const FORMAT = `data-clipaha-format="credential"`;
const NONCE = "0123456789abcdef".repeat(2);

/** Undoes a login's challenge proof as a device would, given the hash that it expects. */
function unmask(proof, hash) {
  const verifier = createHash("sha256").update(hash, "hex").digest();
  const pad = createHmac("sha256", verifier).update(NONCE, "hex").update("\x03\0\0\0ann").digest();
  return Buffer.from(Buffer.from(proof, "hex").map((byte, i) => byte ^ pad[i])).toString("hex");
}

describeEngines("the markup", (name) => {
  const rig = formRig(name);

  describe.each(rig.modes("script", "extension", "both"))("with %s", (mode) => {
    test("sends the hash and the canonical username, and never the password", async () => {
      await rig.open(mode, form("", `${USER + PASS}<input name="keep" value="me">${GO}`));
      if (mode === "both") await rig.described();
      await rig.submit({ user: " ＡNN ", pass: "zoe\u0308 " });
      expect(await rig.sent()).toEqual({ username: "ann", hash: hashOf("zoë "), keep: "me" });
      expect(await rig.page.$eval("#pass", (input) => input.value)).toBe("zoe\u0308 ");
      expect(await rig.events("clipaha:hashed")).toEqual([
        {
          type: "clipaha:hashed",
          ...(mode === "script"
            ? { engine: "fake", threads: 1 }
            : { engine: "extension", threads: 0 }),
          milliseconds: expect.any(Number),
        },
      ]);
      expect(await rig.log()).toEqual(["hash medium"]);
    });

    test("proves the hash to a device on plain HTTP, with no plaintext", async () => {
      rig.site.routes["/nonce"] = NONCE;
      await rig.open(mode, form(CHALLENGE, PLAINTEXT), { secure: false });
      await rig.submit();
      const { hash, ...others } = await rig.sent();
      expect(others).toEqual({ username: "ann", nonce: NONCE });
      expect(unmask(hash, hashOf("secret"))).toBe(hashOf("secret"));
    });
  });

  describe.each(rig.modes("script", "extension"))("with %s alone", (mode) => {
    test("takes the id, level and text from the form", async () => {
      const login = { id: "a.test/x", level: "high", text: "exact", username: " Ann" };
      await rig.open(
        mode,
        form(`data-clipaha="a.test/x" data-clipaha-level="high" data-clipaha-text="exact"`),
      );
      await rig.submit({ user: " Ann", pass: "e\u0308" });
      expect(await rig.sent()).toEqual({ username: " Ann", hash: hashOf("e\u0308", login) });
    });

    test("changes a password: previous levels for the current one, the repeat not sent", async () => {
      const hidden = withAttributes(USER, `type="hidden" autocomplete="section-a USERNAME"`);
      const levels = `data-clipaha-level="high" data-clipaha-previous-levels=" medium\nlow "`;
      await rig.open(mode, form(levels, hidden + PASS + NEW + REPEAT + GO));
      await rig.submit({ new: "fresh", again: "fresh" });
      expect(await rig.sent()).toEqual({
        username: "ann",
        hash: hashOf("secret", { level: "high" }),
        hash_low: hashOf("secret", { level: "low" }),
        hash_medium: hashOf("secret"),
        new_hash: hashOf("fresh", { level: "high" }),
      });
    });

    test("refuses new passwords that differ, and lets an optional one stay empty", async () => {
      await rig.open(mode, form("", USER + PASS + NEW + REPEAT + GO));
      await rig.submit({ new: "fresh", again: "flesh" });
      expect(await rig.error()).toMatchObject({ code: "invalid-input", field: "password" });
      expect(await rig.log()).toEqual([]);
      await rig.submit({ new: "", again: "" });
      expect(await rig.sent()).toEqual({ username: "ann", hash: hashOf("secret") });
    });

    test("keeps back a password that is shown as text, and sends a masked one-time code", async () => {
      const code = `<input type="password" name="code" autocomplete="one-time-code" value="123">`;
      await rig.open(mode, form("", USER + withAttributes(PASS, `type="text"`) + code + GO));
      await rig.submit();
      expect(await rig.sent()).toEqual({ username: "ann", hash: hashOf("secret"), code: "123" });
    });

    test.each([
      ["in a secure context", "", true, "secret"],
      ["not on plain HTTP", "", false, undefined],
      ["not with a proof", CHALLENGE, true, undefined],
    ])("sends the plaintext %s", async (_, attributes, secure, typed) => {
      rig.site.routes["/nonce"] = NONCE;
      await rig.open(mode, form(attributes, PLAINTEXT), { secure });
      await rig.submit();
      expect((await rig.sent()).typed).toBe(typed);
    });

    test("sends nothing when a proof fails", async () => {
      rig.site.routes["/nonce"] = { status: 503 };
      await rig.open(mode, form(CHALLENGE));
      await rig.submit();
      expect(await rig.error()).toMatchObject({ code: "failed" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });

    test.each(["disabled", "hidden"])(
      "keeps a new verifier back from a device when the current password is %s",
      async (state) => {
        await rig.open(mode, form(CHALLENGE, USER + withAttributes(PASS, state) + NEW + GO));
        await rig.submit({ pass: "", new: "fresh" });
        expect(await rig.error()).toMatchObject({ code: "unsupported" });
        await rig.settle();
        expect(rig.requests()).toEqual([]);
      },
    );

    test("is not misled by inputs that are named after the form's properties", async () => {
      const names = `action method elements dataset append getAttribute hasAttribute setAttribute
        requestSubmit addEventListener dispatchEvent getRootNode querySelector toggleAttribute
        getAttributeNames removeAttribute baseURI form`.split(/\s+/);
      const inputs = names.map((name) => `<input type="hidden" name="${name}">`).join("");
      await rig.open(mode, `<img name="createElement">${form("", USER + PASS + inputs + GO)}`);
      await rig.submit();
      const sent = await rig.sent();
      expect(sent.hash).toBe(hashOf("secret"));
      expect(Object.keys(sent).sort()).toEqual([...names, "hash", "username"].sort());
    });

    test("fails closed on all that it does not understand", async () => {
      const on = (attributes) => USER + withAttributes(PASS, attributes) + GO;
      const proof = (endpoint) =>
        `data-clipaha-proof="challenge" data-clipaha-endpoint="${endpoint}"`;
      const unsupported = [
        ["data-clipaha-levle", form(`data-clipaha-levle="low"`)],
        ["data-clipaha-name", form(`data-clipaha-name="hash"`)],
        ["data-clipaha-plain", form("", on(`data-clipaha-plain="x"`))],
        ["data-clipaha-level", form("", on(`data-clipaha-level="low"`))],
        ["data-clipaha-level", form(`data-clipaha-level="LOW"`)],
        ["data-clipaha-level", form(`data-clipaha-level=""`)],
        ["data-clipaha-text", form(`data-clipaha-text="raw"`)],
        ["data-clipaha-previous-levels", form(`data-clipaha-previous-levels="medium"`)],
        ["data-clipaha-previous-levels", form(`data-clipaha-previous-levels="low,"`)],
        ["data-clipaha-previous-levels", form(`${CHALLENGE} data-clipaha-previous-levels="low"`)],
        ["data-clipaha-proof", form(`data-clipaha-proof="srp" data-clipaha-endpoint="/nonce"`)],
        ["data-clipaha-proof", form(`data-clipaha-endpoint="/nonce"`)],
        ["data-clipaha-endpoint", form(`data-clipaha-proof="challenge"`)],
        ["data-clipaha-endpoint", form(proof(rig.site.url("/nonce", "other.test")))],
        ["data-clipaha-endpoint", form(proof("http://"))],
        ["data-clipaha-plaintext", form("", on("data-clipaha-plaintext"))],
        ["data-clipaha-format", form(`data-clipaha-format="bare"`)],
        ["data-clipaha-format", form(`${CHALLENGE} ${FORMAT}`)],
        ["data-clipaha-username", form(`data-clipaha-username=""`)],
        ["data-clipaha-alias", form("", `${on("")}<input data-clipaha-alias>`)],
        ["data-clipaha-alias", form(FORMAT, on("data-clipaha-alias"))],
        ["data-clipaha-avoid", form("", on("data-clipaha-avoid"))],
        ["repeated field name", form(FORMAT, `${on("")}<input name="hash" data-clipaha-alias>`)],
        ["repeated field name", form("", on(`data-clipaha-plaintext="hash"`))],
        [
          "password input without data-clipaha-name",
          form("", `${USER}<input type="password" name="p">${GO}`),
        ],
        ["second current password", form("", USER + PASS + PASS + GO)],
        ["formmethod", form("", USER + PASS + withAttributes(GO, `formmethod="get"`))],
      ];
      const invalid = [
        ["id", form(`data-clipaha=""`)],
        ["id", form(`data-clipaha="${"a".repeat(256)}"`)],
        ["username", form("", PASS + GO)],
        ["username", form("", withAttributes(USER, `value=" "`) + PASS + GO)],
        ["password", form("", on(`value=""`))],
        ["password", form("", on(`value="${"x".repeat(4097)}"`))],
      ];
      const cases = [
        ...unsupported.map(([field, html]) => ({ code: "unsupported", field, html })),
        ...invalid.map(([field, html]) => ({ code: "invalid-input", field, html })),
      ];
      await rig.open(mode, cases.map(({ html }) => html).join(""));
      if (mode === "extension") await rig.described();
      for (const [index, { code, field }] of cases.entries()) {
        await rig.page.evaluate((index) => {
          const form = document.forms[index];
          for (const input of form.querySelectorAll("input:not([value])")) input.value = "ann";
          form.querySelector("button").click();
        }, index);
        const error = await until(async () => (await rig.events("clipaha:error"))[index]);
        expect(error).toMatchObject({ code, field });
        expect(await rig.text(`form:nth-of-type(${index + 1}) [role=alert]`)).toBe(error.message);
      }
      await rig.settle();
      expect(rig.requests()).toEqual([]);
      expect(await rig.log()).toEqual([]);
    });

    test.each([
      ["no handler", () => {}],
      [
        "a handler that stops the event",
        () => (document.body.onsubmit = (e) => e.stopPropagation()),
      ],
    ])("refuses a native GET with %s", async (_, prepare) => {
      await rig.open(mode, form(`method="get"`));
      await rig.page.evaluate(prepare);
      await rig.submit();
      expect(await rig.error()).toMatchObject({ code: "unsupported", field: "method" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });

    test.each([
      ["a plain button", GO],
      ["a button that posts", withAttributes(GO, `formmethod="post"`)],
    ])("keeps the hash out of the URL on submit() of a GET form with %s", async (_, button) => {
      await rig.open(mode, form(`method="get"`, USER + PASS + button));
      await rig.page.$eval("form", (form) =>
        form.addEventListener("submit", (event) => {
          event.preventDefault();
          setTimeout(() => form.submit());
        }),
      );
      await rig.submit();
      await rig.sent();
      expect(rig.requests().map(({ method, url }) => method + url.search)).toEqual(["POST"]);
    });
  });

  test.each([
    ["with", (html) => html],
    ["without", (html) => html.replace(`method="post"`, "")],
  ])(
    "the manual's form, %s its method, holds no password before the script arrives",
    async (_, edit) => {
      const manual = readFileSync(join(ROOT, "docs/forms.md"), "utf8");
      const [html] = /<form.*?<\/form>/s.exec(manual);
      await rig.open("script", edit(html), { src: "/late.js" });
      await rig.page.type("[autocomplete=username]", "ann");
      await rig.page.type("[type=password]", "secret\n");
      const { url, body } = await until(() => rig.requests()[0]);
      expect(body + url.searchParams).toBe("username=ann");
    },
  );

  test("gives a proof the hashes apart, and the other fields without a secret", async () => {
    const attributes = `data-clipaha-proof="spake2plus" data-clipaha-endpoint="/start"`;
    await rig.open(
      "script",
      form(attributes, `${USER + PASS + NEW}<input name="csrf" value="t">${GO}`),
    );
    await rig.submit({ user: "ANN", new: "fresh" });
    const { proof, ...others } = await rig.sent();
    expect(others).toEqual({ username: "ann", csrf: "t" });
    expect(JSON.parse(proof)).toEqual({
      id: "example.com",
      username: "ann",
      endpoint: rig.site.url("/start", "127.0.0.1"),
      current: { name: "hash", hash: hashOf("secret") },
      next: { name: "new_hash", hash: hashOf("fresh") },
      fields: [
        ["username", "ann"],
        ["csrf", "t"],
      ],
    });
  });
});
