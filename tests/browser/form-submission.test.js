import { OUT_OF_MEMORY } from "../fixtures/forms/fake-hash.js";
import { form, formRig, GO, hashOf, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const LOGIN = { username: "ann", hash: hashOf("secret") };

describeEngines("submitting a form", (name) => {
  const rig = formRig(name);
  const formData = () => rig.page.$eval("form", (form) => Object.fromEntries(new FormData(form)));
  const logged = (line) => until(async () => (await rig.log()).includes(line));

  /** Signs in by keyboard, from the username input that has the focus. */
  async function typeLogin() {
    await rig.page.keyboard.type("ann");
    await rig.page.keyboard.press("Tab");
    await rig.page.keyboard.type("secret\n");
  }

  describe.each(rig.modes("script", "extension", "both"))("with %s", (mode) => {
    async function open(html) {
      await rig.open(mode, html);
      if (mode !== "script") await rig.described();
    }

    test("runs the page's handlers once, after hashing, with the button that was pressed", async () => {
      await open(
        form("", `${USER + PASS + GO}<button id="other" name="do" value="more">More</button>`),
      );
      await rig.page.$eval("form", (form) => {
        window.seen = [];
        const note = (event) =>
          window.seen.push([event.submitter.id, new FormData(form).get("hash")]);
        document.addEventListener("submit", note, true);
        form.addEventListener("submit", note);
      });
      await rig.submit({}, "other");
      expect(await rig.sent()).toEqual({ ...LOGIN, do: "more" });
      const once = ["other", LOGIN.hash];
      expect(await rig.page.evaluate(() => window.seen)).toEqual([once, once]);
    });

    test("shows progress under a strict CSP, ignores a second press, and can be cancelled", async () => {
      await open(form());
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.press();
      await rig.page.$eval(".clipaha-progress button", (button) =>
        button.dispatchEvent(new MouseEvent("click", { detail: 2 })),
      );
      expect(await rig.has("form[aria-busy=true] .clipaha-progress")).toBe(true);
      await rig.page.click(".clipaha-progress button");
      await logged("let go");
      expect(await rig.error()).toMatchObject({ code: "aborted" });
      expect(await rig.has("[aria-busy], progress, [role=alert]")).toBe(false);
      expect(await rig.text("form [role=status]")).toBe("Cancelled. Nothing was sent.");
      await rig.submit();
      expect(await rig.sent()).toEqual(LOGIN);
      expect(await rig.has("[role=status]")).toBe(false);
      expect(await rig.log()).toEqual(["hash medium", "let go", "hash medium"]);
      expect(await rig.events("securitypolicyviolation")).toEqual([]);
    });

    test("sends nothing after a failure, says why, and stays usable", async () => {
      await open(form());
      await rig.submit({ pass: "huge" });
      expect(await rig.error()).toMatchObject({ code: "out-of-memory", message: OUT_OF_MEMORY });
      expect(await rig.text("form [role=alert]")).toBe(OUT_OF_MEMORY);
      expect(await formData()).toEqual({ username: "ann" });
      await rig.submit();
      expect(await rig.sent()).toEqual(LOGIN);
      expect(await rig.has("[aria-busy], [role=alert]")).toBe(false);
    });

    test("warms once the user types, and lets go after the hash", async () => {
      await open(form(`data-clipaha-level="low"`));
      await rig.page.$eval("#user", (input) => {
        input.dispatchEvent(new Event("input", { bubbles: true }));
        input.focus();
      });
      expect(await rig.log()).toEqual([]);
      await rig.page.keyboard.type("ann");
      // With no pause before the press, in which an early hash would start.
      await rig.submit();
      await logged("cool");
      expect(await rig.log()).toEqual(["warm low", "hash low", "cool"]);
      if (mode === "both") expect(await rig.pageLog()).toEqual([]);
      // Or it would arrive during the next test.
      await rig.sent();
    });

    test("submits a controlled React form once", async () => {
      await open(`<div id="root"></div><script src="/react.js"></script>`);
      await rig.page.focus("#user");
      await typeLogin();
      expect(await rig.sent()).toEqual({ ...LOGIN, state: "ann" });
      await rig.settle();
      expect(rig.requests()).toHaveLength(1);
    });

    test.each(["page", "shadow root", "modal dialog"])(
      "finds a late form in a %s",
      async (place) => {
        await rig.open(mode, `<div></div><dialog></dialog>`);
        await rig.page.evaluate(
          (html, place) => {
            const [div, dialog] = document.body.children;
            const parent =
              { page: div, "modal dialog": dialog }[place] ?? div.attachShadow({ mode: "open" });
            parent.innerHTML = html;
            if (parent === dialog) dialog.showModal();
            parent.querySelector("input").focus();
          },
          form(),
          place,
        );
        await typeLogin();
        expect(await rig.sent()).toEqual(LOGIN);
        await rig.settle();
        expect(rig.requests()).toHaveLength(1);
      },
    );
  });

  describe.each(rig.modes("script", "extension"))("with %s alone", (mode) => {
    test.each([
      ["requestSubmit", LOGIN],
      ["submit", mode === "script" ? LOGIN : { username: "ann" }],
    ])("sends no password on %s() of a late form that nobody has touched", async (method, sent) => {
      await rig.open(mode, "");
      await rig.page.evaluate(
        (html, method) => {
          document.body.innerHTML = html;
          const [user, pass] = document.forms[0];
          [user.value, pass.value] = ["ann", "secret"];
          document.forms[0][method]();
        },
        form(),
        method,
      );
      expect(await rig.sent()).toEqual(sent);
    });

    test("sends no password on submit() of a late form that follows another", async () => {
      await rig.open(mode, form());
      if (mode === "extension") await rig.described();
      await rig.page.evaluate((html) => {
        document.body.innerHTML = html;
        const [user, pass] = document.forms[0];
        [user.value, pass.value] = ["ann", "secret"];
        document.forms[0].submit();
      }, form());
      expect(await rig.sent()).toEqual(mode === "script" ? LOGIN : { username: "ann" });
    });

    test("lets the first of two steps pass, and hashes at the second", async () => {
      await rig.open(mode, form("", USER + withAttributes(PASS, "hidden") + GO));
      if (mode === "extension") await rig.described();
      await rig.submit({ pass: "" });
      expect(await rig.sent()).toEqual({ username: "ann" });
      await rig.page.$eval("#pass", (input) => (input.hidden = false));
      await rig.submit();
      expect(await rig.sent(2)).toEqual(LOGIN);
    });

    test("keeps validation, and lets a button that waives it go without a password", async () => {
      const forgot = `<button id="forgot" name="forgot" formnovalidate>Forgot it?</button>`;
      await rig.open(mode, form("", USER + withAttributes(PASS, "required") + GO + forgot));
      if (mode === "extension") await rig.described();
      await rig.submit({ pass: "" });
      await rig.press("forgot");
      expect(await rig.sent()).toEqual({ username: "ann", forgot: "" });
      expect(await rig.events("clipaha:error")).toEqual([]);
    });

    test("holds the hash until a field changes, and the password never", async () => {
      await rig.open(mode, form("", `${USER + PASS}<input id="code">${GO}`));
      await rig.submit();
      await rig.sent();
      expect(await formData()).toEqual(LOGIN);
      await rig.set({ pass: "other" });
      expect(await formData()).toEqual({ username: "ann" });
      await rig.press();
      expect((await rig.sent(2)).hash).toBe(hashOf("other"));
      await rig.page.type("#code", "1");
      expect(await formData()).toEqual({ username: "ann" });
    });

    test("survives a button disabled meanwhile, a code typed, and a handler that clears the password", async () => {
      const button = withAttributes(GO, `name="do" value="it"`);
      await rig.open(mode, form("", `${USER + PASS}<input id="code" name="code">${button}`));
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.page.type("#code", "1");
      await rig.page.$eval("form", (form) => {
        form.go.disabled = true;
        form.onsubmit = () => void (form.pass.value = "");
      });
      await rig.finish();
      expect(await rig.sent()).toEqual({ ...LOGIN, hash: hashOf("slow"), code: "1", do: "it" });
    });

    test("never sends the hash of a password that was changed meanwhile", async () => {
      await rig.open(mode, form());
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.set({ pass: "other" });
      await rig.finish();
      expect(await rig.error()).toMatchObject({ code: "failed" });

      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.page.type("#pass", "x");
      expect(await rig.error()).toMatchObject({ code: "aborted" });
      await rig.settle();
      expect(rig.requests()).toEqual([]);
    });

    test("cancels on Escape, and leaves the message to a listener that takes it", async () => {
      await rig.open(mode, form());
      await rig.page.$eval("form", (form) => {
        form.addEventListener("clipaha:error", (event) => event.preventDefault());
      });
      await rig.submit({ pass: "slow" });
      await rig.halfway();
      await rig.page.focus("#pass");
      await rig.page.keyboard.press("Escape");
      expect(await rig.error()).toMatchObject({ code: "aborted" });
      await rig.submit({ user: "" });
      await until(async () => (await rig.error()).field === "username");
      expect(await rig.has("[role=alert]")).toBe(false);
    });

    test("hashes afresh after the Back button", async () => {
      rig.site.routes["/login"] = `<script src="/back.js"></script>`;
      rig.site.routes["/back.js"] = "onload = () => setTimeout(() => history.back())";
      await rig.open(mode, form());
      await rig.submit();
      await until(() => rig.site.requests.some(({ url }) => url.pathname === "/back.js"));
      rig.site.routes["/login"] = { status: 204 };
      const isBack = () => document.readyState === "complete" && document.forms.length > 0;
      await until(() => rig.page.evaluate(isBack).catch(() => false));
      expect(await rig.has("[aria-busy]")).toBe(false);
      await rig.submit();
      await rig.sent(2);
      await rig.submit({ pass: "other" });
      expect((await rig.sent(3)).hash).toBe(hashOf("other"));
      // Puppeteer loses track of a Firefox tab that came out of the back-forward cache.
      await rig.replaceTab();
    });

    test("leaves alone a form that has not opted in", async () => {
      await rig.open(mode, `<form method="post" action="/login">${USER + PASS + GO}</form>`);
      await rig.submit();
      expect(await rig.sent()).toEqual({ username: "ann", password: "secret" });
    });
  });

  test("attach() reaches a closed shadow root, and refuses a form that has not opted in", async () => {
    await rig.open("script", "<div></div><form></form>");
    const refusal = await rig.page.evaluate((html) => {
      const root = document.querySelector("div").attachShadow({ mode: "closed" });
      root.innerHTML = html;
      window.Clipaha.attach(root.firstChild);
      window.Clipaha.attach(root.firstChild);
      root.querySelector("input").focus();
      try {
        window.Clipaha.attach(document.forms[0]);
      } catch ({ code, field }) {
        return { code, field };
      }
    }, form());
    expect(refusal).toEqual({ code: "invalid-input", field: "id" });
    await typeLogin();
    expect(await rig.sent()).toEqual(LOGIN);
  });

  test("a script that is included twice hashes once", async () => {
    await rig.open("script", `${form()}<script src="/page.js"></script>`);
    await rig.submit();
    expect(await rig.sent()).toEqual(LOGIN);
    expect(await rig.events("clipaha:hashed")).toHaveLength(1);
  });
});
