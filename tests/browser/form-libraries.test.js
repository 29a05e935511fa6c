// Forms that a library drives. Each keeps the name on its password input, as an existing site has.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { bundle, form, formRig, GO, hashOf, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const SAVED = "5a".repeat(32);
const TYPED = { username: "ann", hash: hashOf("secret") };

const LIBRARIES = {
  "/jquery.js": "jquery/dist/jquery.min.js",
  "/validate.js": "jquery-validation/dist/jquery.validate.min.js",
  "/parsley.js": "parsleyjs/dist/parsley.min.js",
  "/htmx1.js": "htmx.org/dist/htmx.min.js",
  "/htmx2.js": "htmx2/dist/htmx.min.js",
  "/turbo.js": "@hotwired/turbo/dist/turbo.es2017-umd.js",
  "/alpine.js": "alpinejs/dist/cdn.min.js",
  "/vue.js": "vue/dist/vue.global.prod.js",
};

const load = (...names) => names.map((name) => `<script src="/${name}.js"></script>`).join("");
const script = (code) => `<script>{ const form = document.forms[0]; ${code} }</script>`;
const POST_SERIALIZED = `$.post("/login", $(form).serialize())`;
const REQUIRED = USER + withAttributes(PASS, "required");
const MARKS = `name="password" autocomplete="current-password" data-clipaha-name="hash"`;
const component = (tag) => `${USER}<${tag} id="pass" ${MARKS}></${tag}>${GO}`;
const COPYING = component("copying-field").replace(`name="password"`, "");
const wrapping = (attributes = "") =>
  `${USER}<wrapping-field name="password" ${attributes}>
    ${PASS.replace(`name="password"`, "")}</wrapping-field>${GO}`;
const marked = (attributes) => USER + withAttributes(PASS, attributes) + GO;
const OWN_RULE =
  form("", marked(`data-rule-required="true"`)) +
  load("jquery", "validate") +
  script(`$(form).validate()`);
const SERIALIZE_ON_SUBMIT =
  load("jquery") + script(`$(form).on("submit", () => (${POST_SERIALIZED}, false))`);

/** Pages that post the form in an event of the password field, and the name of that event. */
const LIVE_PAGES = ["input", "focusout"].flatMap((type) => {
  const htmx = `hx-post="/login" hx-trigger="${type}"`;
  const jquery = (target, post = POST_SERIALIZED) =>
    load("jquery") + script(`$(${target}).on("${type}", () => void ${post})`);
  return [
    ["htmx on the form", form(htmx) + load("htmx1")],
    ["htmx on the input", form("", USER + withAttributes(PASS, htmx) + GO) + load("htmx1")],
    ["htmx on a wrapping component", form(htmx, wrapping()) + load("components", "htmx1")],
    ["jQuery on the form", form() + jquery("form")],
    ["jQuery over the inputs", form() + jquery("form", `$.post("/login", $("input").serialize())`)],
    ["jQuery on the document", form() + jquery("document")],
    ["jQuery on a copying component", form("", COPYING) + load("components") + jquery("document")],
  ].map(([title, html]) => ({ title, html, type }));
});

/** Adds a text input beside the password's, and swaps the two at a click on #show. */
const showPassword = (twin) =>
  form("", `${REQUIRED}${GO}<button type="button" id="show">Show</button>`) +
  script(`const real = form.pass, twin = ${twin};
    Object.assign(twin, { type: "text", id: "twin", hidden: true, required: false });
    twin.removeAttribute("name");
    real.after(twin);
    form.show.onclick = () => {
      const [from, to] = real.hidden ? [twin, real] : [real, twin];
      [to.value, to.hidden, from.hidden] = [from.value, false, true];
    };`);

/** Each page, and the fields that it sends beside ours. */
const PAGES = [
  // Code that reads the inputs itself.
  ["jQuery's serialize() in a submit handler", form() + SERIALIZE_ON_SUBMIT],
  [
    "jQuery's serialize() some time after a click",
    form() +
      load("jquery") +
      script(`$("#go").on("click", () => (setTimeout(() => ${POST_SERIALIZED}, 20), false))`),
  ],
  ["htmx 1.9", form(`hx-post="/login"`, REQUIRED + GO) + load("htmx1")],
  [
    "htmx 1.9 on the button",
    form("", REQUIRED + withAttributes(GO, `hx-post="/login"`)) + load("htmx1"),
  ],
  ["htmx 2", form(`hx-post="/login"`, REQUIRED + GO) + load("htmx2")],
  [
    "Alpine, over the form's elements",
    form(`x-data @submit.prevent="fetch('/login', { method: 'POST', body: new URLSearchParams(
      [...$el.elements].filter((each) => each.name).map((each) => [each.name, each.value])) })"`) +
      load("alpine"),
  ],
  // Fields that are components.
  [
    "a component with ElementInternals",
    form("", component("internals-field")) + load("components"),
  ],
  [
    "that component under htmx",
    form(`hx-post="/login"`, component("internals-field")) + load("components", "htmx1"),
  ],
  [
    "a component with a formdata listener",
    form("", component("formdata-field")) + load("components"),
  ],
  ["a wrapping component", form("", wrapping()) + load("components")],
  ["a wrapping component with a slot", form("", wrapping("slotted")) + load("components")],
  ["a copying component", form("", COPYING) + load("components")],
  [
    "a copying component under jQuery",
    form("", COPYING) + load("components") + SERIALIZE_ON_SUBMIT,
  ],
  [
    "a copying component under htmx",
    form(`hx-post="/login"`, COPYING) + load("components", "htmx1"),
  ],
  [
    "Shoelace's inputs and button",
    form(
      "",
      `<sl-input id="user" name="username" autocomplete="username" required></sl-input>
      <sl-input id="pass" type="password" ${MARKS} required password-toggle></sl-input>
      <sl-button id="go" type="submit">Sign in</sl-button>`,
    ) + load("components"),
  ],
  ["a hidden twin of the password input", showPassword("real.cloneNode()")],
  // Code that takes over submission.
  [
    "a captcha whose submit button calls form.submit()",
    form("", REQUIRED + GO) +
      script(`form.go.onclick = () => (setTimeout(() => form.submit(), 20), false)`),
  ],
  [
    "a captcha that stops the first submit, adds a token and submits again",
    form("", `${REQUIRED}<input type="hidden" name="token">${GO}`) +
      script(`form.onsubmit = () => {
        if (form.token.value) return true;
        setTimeout(() => {
          form.token.value = "human";
          form.token.dispatchEvent(new Event("input", { bubbles: true }));
          form.requestSubmit();
        }, 50);
        return false;
      }`),
    { token: "human" },
  ],
  [
    "jquery-validation",
    form() +
      load("jquery", "validate") +
      script(`$(form).validate({ rules: { password: "required" } })`),
  ],
  [
    "jquery-validation with a submitHandler",
    form() +
      load("jquery", "validate") +
      script(`$(form).validate({ rules: { password: "required" },
        submitHandler: () => void ${POST_SERIALIZED} })`),
  ],
  ["jquery-validation with its own attribute", OWN_RULE],
  [
    "Parsley",
    form("data-parsley-validate", marked(`data-parsley-required="true"`)) +
      load("jquery", "parsley"),
  ],
  ["Turbo", form("", REQUIRED + GO) + load("turbo")],
  // Code with its own state. Where the mode has no page script, the page imports the module.
  ["react-hook-form and credentials()", `<div id="root"></div>${load("hook-form")}`],
  [
    "Vue and credentials()",
    `<div id="root">${form(`@submit.prevent="send"`, USER + withAttributes(PASS, `v-model="password"`) + GO)}</div>` +
      load("vue") +
      script(`const send = async ({ target }) => fetch("/login",
          { method: "POST", body: JSON.stringify(await Clipaha.credentials(target)) });
        Vue.createApp({ data: () => ({ password: "" }), methods: { send } }).mount("#root")`),
  ],
].map(([title, html, others]) => ({ title, html, others }));

describeEngines("a form that a library drives", (name) => {
  const rig = formRig(name);

  beforeAll(() => {
    for (const [path, file] of Object.entries(LIBRARIES)) {
      rig.site.routes[path] = readFileSync(join(ROOT, "node_modules", file), "utf8");
    }
    for (const file of ["components.js", "hook-form.js"])
      rig.site.routes[`/${file}`] = bundle(file);
  });

  describe.each(rig.modes("script", "extension", "both"))("with %s", (mode) => {
    async function open(html, options) {
      const needsModule = mode === "extension" && /hook-form|credentials/.test(html);
      const module = needsModule ? `<script src="/page.js" data-module></script>` : "";
      await rig.open(mode, html + module, { inline: true, ...options });
      if (mode !== "script") {
        await rig.order("command", { type: "scan" });
        await rig.settle();
      }
    }

    test.each(PAGES)("$title: sends one hash, once, and no password", async ({ html, others }) => {
      await open(html);
      await rig.type("secret", "Ann");
      await rig.page.click("#go");
      expect(await rig.sentOnce()).toEqual({ ...TYPED, ...others });
      expect(await rig.hashCount()).toBe(1);

      if (mode === "script") return;
      await open(html);
      expect(await rig.fill({ hash: SAVED })).toBe("filled");
      expect(await rig.sentOnce()).toEqual({ username: "ann", hash: SAVED, ...others });
    });

    test.each(["closed-internals-field", "closed-formdata-field", "closed-copying-field"])(
      "%s: sends nothing, and says why",
      async (tag) => {
        await open(form("", component(tag)) + load("components"));
        await rig.type();
        await rig.page.click("#go");
        expect(await rig.error()).toMatchObject({ field: "closed password component" });
        const data = await rig.page.$eval("form", (form) => [...new FormData(form)]);
        expect(data).toEqual([["username", "ann"]]);
        await rig.settle();
        expect(rig.requests()).toEqual([]);
      },
    );

    test("a captcha's own button that calls form.submit() sends no password", async () => {
      await open(form("", `${USER + PASS}<button id="go" type="button" onclick="form.submit()">`));
      await rig.type();
      await rig.page.click("#go");
      expect(await rig.sentOnce()).toEqual(mode === "extension" ? { username: "ann" } : TYPED);
    });

    test.each([
      ["a copy", "real.cloneNode()"],
      ["a bare input", `document.createElement("input")`],
    ])(
      "hashes what is typed in a show-password twin that is %s, in either state",
      async (_, twin) => {
        await open(showPassword(twin));
        await rig.type("sec");
        for (const [count, shown] of [
          [1, "#twin"],
          [2, "#pass"],
        ]) {
          await rig.page.click("#show");
          await rig.page.focus(shown);
          await rig.page.keyboard.press("End");
          await rig.page.keyboard.type("r\n");
          expect(await rig.sent(count)).toEqual({
            ...TYPED,
            hash: hashOf(`sec${"r".repeat(count)}`),
          });
        }
      },
    );

    test("gives no password to code that collects the form when nothing is being submitted", async () => {
      const live = `<input id="code" hx-post="/login" hx-trigger="keyup">`;
      await open(form("", USER + PASS + live + GO) + load("htmx1", "jquery"));
      await rig.type();
      expect(await rig.page.evaluate(`$("form").serialize()`)).toBe("username=ann");
      await rig.page.type("#code", "1");
      expect(await rig.sent()).toEqual({ username: "ann" });
    });

    test("lets a captcha's second submit keep the proof, and makes a new one for the next press", async () => {
      let nonces = 0;
      rig.site.routes["/nonce"] = () => String(++nonces).repeat(32);
      const proof = `data-clipaha-proof="challenge" data-clipaha-endpoint="/nonce"`;
      const captcha = `let solved = false;
        form.onsubmit = () => solved || (setTimeout(() => ((solved = true), form.requestSubmit())), false)`;
      await open(form(proof) + script(captcha));
      await rig.type();
      await rig.page.click("#go");
      expect((await rig.sent()).nonce).toBe("1".repeat(32));
      await rig.page.click("#go");
      expect((await rig.sent(2)).nonce).toBe("2".repeat(32));
      expect(await rig.hashCount()).toBe(1);
    });
  });

  describe.each(rig.modes("script", "extension"))("with %s alone", (mode) => {
    test.each(LIVE_PAGES)("$title posts no password at $type", async ({ html, type }) => {
      await rig.open(mode, html, { inline: true });
      if (mode === "extension") await rig.described();
      await rig.set({ user: "ann" });
      await rig.page.focus("#pass");
      await rig.page.evaluate(() => document.execCommand("insertText", false, "secret"));
      if (type === "focusout") await rig.page.focus("#go");
      expect(await rig.sentOnce()).toEqual({ username: "ann" });

      // Firefox empties the inputs as it leaves a page, and then fires one more focusout.
      rig.site.routes["/elsewhere"] = "<title>Elsewhere</title>";
      await rig.page.goto(await rig.page.evaluate(`origin + "/elsewhere"`));
      await rig.settle();
      expect(JSON.stringify(rig.requests().map(({ body }) => body))).not.toContain("secret");
    });

    test.each([
      [
        "Turbo morphs it",
        form() + load("turbo"),
        (html) =>
          window.Turbo.morphChildren(
            document.forms[0],
            new DOMParser().parseFromString(html, "text/html").forms[0],
            { ignoreActiveValue: true },
          ),
      ],
      [
        "its input is replaced",
        form(),
        (html) => {
          document.forms[0].innerHTML = html;
          document.forms[0].pass.value = "secret";
          document.forms[0].user.value = "ann";
        },
      ],
      [
        "React renders it",
        `<div id="root"></div>${load("react")}`,
        () => document.execCommand("insertText", false, "!"),
      ],
    ])("gives a timer no password after %s", async (_, html, render) => {
      await rig.open(mode, html + load("jquery"), { inline: true });
      if (mode === "extension") await rig.described();
      expect(await rig.has("[type=password][name]")).toBe(false);
      await rig.type();
      await rig.page.evaluate(render, form("", withAttributes(USER, `value="ann"`) + PASS + GO));
      const collected = await rig.page.evaluate(() => [
        window.$("form").serialize(),
        document.forms[0].pass.value,
      ]);
      expect(collected).toEqual(["username=ann", expect.stringMatching(/^secret/)]);
    });

    test("keeps the password through a server's re-rendering, with hx-preserve", async () => {
      const box = `<input id="box" type="checkbox" name="box" hx-post="/echo" hx-target="closest form">`;
      rig.site.routes["/echo"] = ({ body }) => {
        const echo = (html, name) =>
          withAttributes(html, `value="${new URLSearchParams(body).get(name) ?? ""}"`);
        return `${echo(USER, "username") + echo(withAttributes(PASS, "hx-preserve"), "password") + GO}<p id="echoed">`;
      };
      await rig.open(mode, form("", marked("hx-preserve") + box) + load("htmx2"), { inline: true });
      if (mode === "extension") await rig.described();
      await rig.type();
      await rig.page.click("#box");
      await until(() => rig.has("#echoed"));
      await rig.page.click("#go");
      expect(await rig.sentOnce()).toEqual(TYPED);
      expect(JSON.stringify(rig.site.requests)).not.toContain("secret");
    });

    test.each([
      ["no id", USER + PASS.replace(`id="pass"`, ""), "ann"],
      [
        "its name as its id",
        `<label id="user" for="username">Name</label>` +
          USER.replace("user", "username") +
          PASS.replace("pass", "password"),
        "Ann",
      ],
    ])("keeps an input with %s within reach of the page's own checks", async (_, fields, name) => {
      const check = `const { elements } = form;
        form.onsubmit = () => ((window.seen = [elements.username.value, elements.password.value]), false)`;
      await rig.open(mode, form("", fields + GO) + script(check), { inline: true });
      if (mode === "extension") await rig.described();
      await rig.type("secret", "Ann");
      await rig.page.click("#go");
      expect(await until(() => rig.page.evaluate(() => window.seen))).toEqual([name, "secret"]);
    });

    test("takes no id that a later input has", async () => {
      const later = `<input id="password" class="later">`;
      await rig.open(mode, form("", USER + PASS.replace(`id="pass"`, "")) + later);
      if (mode === "extension") await rig.described();
      expect(await rig.page.$eval("#password", (input) => input.className)).toBe("later");
    });

    test("leaves no hash in the markup, and mends a router's copy of the form", async () => {
      await rig.open(mode, form());
      await rig.submit({ user: "Ann" });
      await rig.sent();
      const markup = await rig.page.$eval("form", (form) => form.outerHTML);
      expect(markup).not.toContain(TYPED.hash);
      await rig.page.evaluate((html) => (document.body.innerHTML = html), markup);
      await rig.type("other", "bob");
      await rig.page.click("#go");
      expect(await rig.sent(2)).toEqual({
        username: "bob",
        hash: hashOf("other", { username: "bob" }),
      });
    });

    test("lets form.submit() go with no password typed, as a language menu does", async () => {
      await rig.open(mode, form());
      await rig.page.$eval("form", (form) => form.submit());
      expect(await rig.sent()).toEqual({ username: "" });
    });
  });

  rig.withExtension.test(
    "says so when a validator that has read its rule refuses a fill",
    async () => {
      await rig.open("extension", OWN_RULE, { inline: true });
      await rig.page.evaluate(`$("form").valid()`);
      await rig.fill({ hash: SAVED });
      expect(await rig.error()).toMatchObject({ key: "fill-refused" });
      await rig.page.type("#pass", "secret\n");
      expect(await rig.sentOnce()).toEqual(TYPED);
    },
  );

  rig.withExtension.describe.each(["extension", "both"])(
    "a page that changes without a navigation, with %s",
    (mode) => {
      const meta = (result) => `<meta name="clipaha-result" content="${result}">`;
      const router = `form.onsubmit = () => (fetch("/login", { method: "POST" }).then(() => {
      history.pushState(null, "", "/home");
      form.remove();
      document.querySelector("meta").content = "accepted";
    }), false)`;

      test.each([
        ["Turbo", form() + load("turbo"), "head"],
        // It drops the head of a response.
        ["htmx", form(`hx-post="/login"`) + load("htmx1"), "body"],
        ["a client-side router", form() + script(router), "head"],
      ])("reports the result that %s swaps in, once", async (_, html, place) => {
        rig.site.routes["/login"] = { status: 303, headers: { Location: "/home" } };
        rig.site.routes["/home"] = `<!doctype html><html><${place}>${meta("accepted")}<p>Hello`;
        await rig.open(mode, meta("rejected") + html, { inline: true });
        await rig.described();
        await rig.type();
        await rig.page.click("#go");
        await until(async () => (await rig.messages("result")).length > 1);
        await rig.page.evaluate(() => document.body.append("More"));
        const messages = await rig.order("messages");
        const news = messages.filter(({ type }) => type === "submitted" || type === "result");
        expect(news.map(({ hash, accepted }) => hash ?? accepted)).toEqual([
          false,
          TYPED.hash,
          true,
        ]);
      });
    },
  );
});
