// Forms with data-clipaha-format="credential": what they post, the policy, and the marks.
import { writeCredential } from "../../lib/scheme/index.ts";
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const FORMAT = `data-clipaha-format="credential"`;
const MOVING = `${FORMAT} data-clipaha-previous-levels="low"`;
const LOGIN = { id: "example.com", username: "ann", level: "medium", text: "standard" };
const STRONG = "quartz-wombat-fjord-92";
const SAVED = "5a".repeat(32);
const PLAIN = withAttributes(PASS, "data-clipaha-plaintext");
const REPEAT = `<input id="again" type="password" autocomplete="new-password" data-clipaha-name="again">`;
const alias = (value, attributes = `type="hidden"`) =>
  `<input ${attributes} data-clipaha-alias value="${value}">`;

const under = (password, ...names) =>
  names.map((username) => ({ username, hash: hashOf(password, { username }) }));
const credential = (purpose, password, more) =>
  writeCredential({ ...LOGIN, purpose, hash: hashOf(password), ...more });

const LEAN = credential("current", "secret");
const FULL = credential("current", "secret", {
  previous: { low: hashOf("secret", { level: "low" }) },
  plaintext: "secret",
});

describeEngines("a credential form", (name) => {
  const rig = formRig(name);

  describe.each(rig.modes("script", "extension", "both"))("with %s", (mode) => {
    async function open(html, options) {
      await rig.open(mode, html, options);
      if (mode !== "script") await rig.described();
    }

    test("posts one string for a login, under the password's old name if the markup says so", async () => {
      await open(form(FORMAT, USER + withAttributes(PASS, `data-clipaha-name="password"`) + GO));
      await rig.submit({ user: " ANN" });
      expect(await rig.sentOnce()).toEqual({ username: "ann", password: LEAN });
    });

    test("hashes a new password under each name, and gives its repeat the same string", async () => {
      const names = [
        alias("A@b.test", `name="email"`),
        ...["", "ANN", "b", "B", "c", "d"].map((each) => alias(each)),
      ];
      const typed = `${FORMAT} data-clipaha-username="typed"`;
      await open(form(typed, USER + names.join("") + PASS + NEW + REPEAT + GO));
      await rig.submit({ user: "Ann", new: STRONG, again: STRONG });
      const aliases = under(STRONG, "a@b.test", "b", "c");
      const fresh = credential("new", STRONG, { aliases });
      expect(await rig.sentOnce()).toEqual({
        ...{ username: "Ann", email: "A@b.test" },
        ...{ hash: LEAN, new_hash: fresh, again: fresh },
      });
      if (mode === "script") return;
      expect(await rig.messages("submitted")).toMatchObject([
        { ...LOGIN, hash: hashOf(STRONG), spelling: "Ann", aliases },
      ]);
    });

    test("hashes the current password under each name when there is no new one", async () => {
      await open(form(FORMAT, USER + alias("old", `id="alias"`) + PASS + NEW + GO));
      await rig.submit();
      const covering = (name) =>
        credential("current", "secret", { aliases: under("secret", name) });
      expect(await rig.sent()).toEqual({ username: "ann", hash: covering("old") });
      await rig.set({ alias: "new" });
      await rig.page.$eval("form", (form) => form.requestSubmit());
      expect((await rig.sent(2)).hash).toBe(covering("new"));
    });

    test("sends what moves a user only until the site accepts, and again after a failure", async () => {
      const html = form(MOVING, USER + PLAIN + GO);
      const report = (attributes) => rig.open(mode, `<meta name="clipaha-result" ${attributes}>`);
      async function signIn(values) {
        await open(html);
        await rig.submit(values);
        const { hash, ...others } = await rig.sent();
        expect(Object.keys(others)).toEqual(["username"]);
        return hash;
      }
      await open(html);
      await rig.page.evaluate(() => localStorage.clear());

      expect(await signIn()).toBe(FULL);
      await report(`content="accepted" data-moved="false"`);
      expect(await signIn()).toBe(FULL);
      await report(`content="accepted"`);
      expect(await rig.page.evaluate(() => Object.keys(localStorage))).toEqual([
        expect.stringMatching(/^clipaha-moved-[\da-f]{16}$/),
      ]);
      expect(await signIn({ user: "bob" })).toContain(":plaintext=");

      expect(await signIn()).toBe(LEAN);
      await rig.press();
      expect((await rig.sent(2)).hash).toBe(LEAN);
      await report(`content="accepted"`);
      expect(await signIn()).toBe(LEAN);
      await report(`content="rejected"`);
      await report(`content="accepted"`);
      expect(await signIn()).toBe(FULL);

      await rig.page.evaluate(() => {
        document.head.innerHTML = `<meta name="clipaha-result" content="accepted">`;
      });
      expect(await signIn()).toBe(LEAN);
      // The site said nothing.
      expect(await signIn()).toBe(FULL);
    });
  });

  describe.each(rig.modes("script", "extension"))("with %s alone", (mode) => {
    test("sends the plaintext of a new password if asked, but not on plain HTTP", async () => {
      const html = form(FORMAT, USER + withAttributes(NEW, "data-clipaha-plaintext") + GO);
      for (const [secure, plaintext] of [[true, STRONG], [false]]) {
        await rig.open(mode, html, { secure });
        await rig.set({ user: "ann", new: STRONG });
        await rig.press();
        const new_hash = credential("new", STRONG, { plaintext });
        expect(await rig.sent()).toEqual({ username: "ann", new_hash });
      }
    });

    test("judges a new password on plain HTTP and under novalidate, and sends nothing", async () => {
      const rules = `minlength="9" pattern="[^!]*" title="No <b>!</b>" data-clipaha-avoid="x wuxtrabolgez"`;
      const fields = `${USER + alias("zbrodnikvaxq") + withAttributes(NEW, rules) + GO}
        <input name="surname" value="Qilmonthwyx" data-clipaha-avoid>`;
      await rig.open(mode, form(`${FORMAT} novalidate`, fields), { secure: false });
      const weak = "The new password is too easy to guess. Add a few unrelated words.";
      const cases = [
        ["🦊🐙🦉🐝🦄", "The new password needs at least 9 characters."],
        [`${STRONG}!`, "No <b>!</b>"],
        ...["password123", "example.com1", "zbrodnikvaxq1", "wuxtrabolgez1", "Qilmonthwyx1"].map(
          (password) => [password, weak],
        ),
      ];
      for (const [index, [password, message]] of cases.entries()) {
        await rig.set({ user: "ann", new: password });
        await rig.press();
        const error = await until(async () => (await rig.events("clipaha:error"))[index]);
        expect(error).toMatchObject({ code: "invalid-input", field: "password", message });
        expect(await rig.text("[role=alert]")).toBe(message);
      }
      await rig.settle();
      expect([rig.requests(), await rig.log()]).toEqual([[], []]);
      await rig.set({ new: STRONG });
      await rig.press();
      expect((await rig.sent()).new_hash).toMatch(/^clipaha2:new:/);
    });
  });

  rig.withExtension.describe.each(["extension", "both"])("filled, with %s", (mode) => {
    test("posts the saved hash and a new one as credentials", async () => {
      await rig.open(mode, form(FORMAT, USER + PLAIN + NEW + REPEAT + GO));
      await rig.fill({ hash: SAVED, newHash: hashOf("x") });
      const fresh = credential("new", "x");
      const hash = credential("current", "", { hash: SAVED });
      expect(await rig.sent()).toEqual({ username: "ann", hash, new_hash: fresh, again: fresh });
    });

    test("sends nothing if the fill lacks an alias's hash", async () => {
      await rig.open(mode, form(FORMAT, USER + alias("", `id="alias"`) + PASS + GO));
      await rig.fill({ hash: SAVED, submit: false });
      await rig.set({ alias: "other" });
      await rig.press();
      expect(await rig.error()).toMatchObject({ key: "fill-refused" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });
  });

  test("report() sets the mark, unless the user has not moved", async () => {
    await rig.open("script", form(MOVING, USER + PLAIN + GO));
    await rig.set({ user: "ann", pass: "secret" });
    const posted = await rig.page.$eval("form", async (form) => {
      const { credentials, report } = window.Clipaha;
      const hashes = [];
      localStorage.clear();
      for (const answer of [[true, { moved: false }], [true], [false], [false]]) {
        hashes.push((await credentials(form)).hash);
        report(form, ...answer);
      }
      return hashes;
    });
    expect(posted).toEqual([FULL, FULL, LEAN, FULL]);
  });

  test("signs in where storage is forbidden", async () => {
    await rig.open("script", form(MOVING, USER + PLAIN + GO));
    await rig.page.evaluate(() => {
      const get = () => {
        throw new DOMException("", "SecurityError");
      };
      Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
    });
    await rig.submit();
    expect((await rig.sent()).hash).toBe(FULL);
  });

  // The stand-in background hashes.
  rig.withExtension.describe("the built script", () => {
    const policyRequests = () => rig.site.requests.filter(({ url }) => /policy/.test(url.pathname));
    async function register(attributes, script = "") {
      const html = `${form(attributes, USER + NEW + GO)}<script src="/clipaha.js" ${script}></script>`;
      await rig.open("extension", html);
      await rig.described();
      await rig.set({ user: "ann", new: STRONG });
      await rig.press();
    }

    test("loads no policy for a form without the format", async () => {
      await register("");
      await rig.sent();
      expect(policyRequests()).toEqual([]);
    });

    test("loads the policy from where data-files says", async () => {
      await register(FORMAT, `data-files='{"clipaha-policy.js": "clipaha-policy.js?1a2b"}'`);
      await rig.sent();
      expect(policyRequests().map(({ url }) => url.search)).toEqual(["?1a2b"]);
    });

    test("handles the form though data-files is no JSON", async () => {
      await register(FORMAT, `data-files="{"`);
      expect((await rig.sent()).new_hash).toBe(credential("new", STRONG));
      expect(await rig.has("form[data-clipaha-script]")).toBe(true);
    });

    test("sends nothing if the policy does not load", async () => {
      await register(FORMAT, `data-files='{"clipaha-policy.js": "/gone.js"}'`);
      expect(await rig.error()).toMatchObject({ code: "failed", key: "not-loaded" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });
  });
});
