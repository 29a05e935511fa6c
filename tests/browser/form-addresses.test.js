// An international address has one hash, in every browser and type of input.
import { writeCredential } from "../../lib/scheme/index.ts";
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { describeEngines } from "../support/programs.ts";

const EMAIL = withAttributes(USER, `type="email" required`);
const login = (username) => ({ username, hash: hashOf("secret", { username }) });

describeEngines("an international address", (name) => {
  const rig = formRig(name);

  describe.each(rig.modes("script", "extension"))("with %s", (mode) => {
    async function open(fields, attributes = "") {
      await rig.open(mode, form(attributes, fields + GO));
      if (mode === "extension") await rig.described();
    }

    test.each([
      ["Ida@exämple.test", "text"],
      ["Ida@exämple.test", "email"],
      ["ida@straße.test", "email"],
      ["ida@xn--exmple-cua.test", "email"],
    ])("%s in an input of type %s is hashed and posted as typed", async (typed, type) => {
      await open(withAttributes(USER, `type="${type}"`) + PASS);
      await rig.type("secret", typed);
      await rig.page.keyboard.press("Enter");
      expect(await rig.sentOnce()).toEqual(login(typed.toLowerCase()));
    });

    test("can be corrected in the middle, and to an ASCII one", async () => {
      await open(EMAIL + PASS);
      await rig.type("secret", "ida@exle.test");
      await rig.page.focus("#user");
      await rig.page.keyboard.press("End");
      for (let left = 0; left < 7; left++) await rig.page.keyboard.press("ArrowLeft");
      await rig.page.keyboard.type("ämp\n");
      expect(await rig.sent()).toEqual(login("ida@exämple.test"));
      for (let back = 0; back < 3; back++) await rig.page.keyboard.press("Backspace");
      await rig.page.keyboard.type("amp\n");
      expect(await rig.sent(2)).toEqual(login("ida@example.test"));
      expect(await rig.has(".clipaha-hint")).toBe(false);
    });

    test("signs in as the site has echoed it, and after an edit", async () => {
      for (const address of ["ida@straße.test", "ida@exämple.test"]) {
        await open(withAttributes(EMAIL, `value="${address}"`) + PASS);
        await rig.page.type("#pass", "secret\n");
        expect(await rig.sent()).toEqual(login(address));
      }
      await rig.page.focus("#user");
      await rig.page.keyboard.press("End");
      await rig.page.keyboard.type("s\n");
      expect(await rig.sent(2)).toEqual(login("ida@exämple.tests"));
    });

    test("can be edited after a refusal, by keyboard or pointer, and is validated again", async () => {
      await open(withAttributes(EMAIL, `pattern="[^+]*"`) + PASS);
      await rig.type("secret", "ida@exämple.test");
      await rig.page.click("#go");
      await rig.sent();
      await rig.page.click("#user");
      await rig.page.keyboard.press("Home");
      await rig.page.keyboard.type("a\n");
      expect(await rig.sent(2)).toEqual(login("aida@exämple.test"));
      for (const fault of ["+", "@"]) {
        await rig.page.keyboard.type(`${fault}\n`);
        expect(await rig.has("#user:invalid")).toBe(true);
        await rig.page.keyboard.press("Backspace");
      }
      await rig.settle();
      expect(rig.requests()).toHaveLength(2);
    });

    test("signs in as a manager has filled it in", async () => {
      await open(EMAIL + PASS);
      await rig.set({ user: "ida@exämple.test" });
      await rig.page.$eval("#user", (input) =>
        input.dispatchEvent(new Event("input", { bubbles: true })),
      );
      await rig.page.type("#pass", "secret\n");
      expect(await rig.sent()).toEqual(login("ida@exämple.test"));
      await rig.page.focus("#user");
      await rig.page.keyboard.press("End");
      await rig.page.keyboard.type("s\n");
      expect(await rig.sent(2)).toEqual(login("ida@exämple.tests"));
    });

    test("is posted as typed by a step without a password, and as an alias", async () => {
      await open(EMAIL);
      await rig.page.type("#user", "Ida@exämple.test\n");
      expect(await rig.sent()).toEqual({ username: "Ida@exämple.test" });

      const alias = `<input id="alias" name="email" type="email" data-clipaha-alias>`;
      await open(USER + alias + NEW, `data-clipaha-format="credential"`);
      const [password, username] = ["quartz-wombat-fjord-92", "ida@exämple.test"];
      await rig.set({ user: "ann", new: password });
      await rig.page.type("#alias", `${username}\n`);
      const new_hash = writeCredential({
        ...{ id: "example.com", level: "medium", text: "standard", purpose: "new" },
        ...{ username: "ann", hash: hashOf(password) },
        aliases: [{ username, hash: hashOf(password, { username }) }],
      });
      expect(await rig.sent()).toEqual({ username: "ann", email: username, new_hash });
    });
  });

  rig.withExtension.test.each(["extension", "both"])(
    "is autofilled in either spelling, with %s",
    async (mode) => {
      for (const username of ["ida@exämple.test", "ida@xn--exmple-cua.test"]) {
        await rig.open(mode, form("", EMAIL + PASS + GO));
        await rig.fill(login(username));
        expect(await rig.sent()).toEqual(login(username));
      }
    },
  );

  // Only Chromium can be told to compose.
  if (name !== "chromium") return;

  test("is read after a dead key, and a login names the spelling that an account may bear", async () => {
    await rig.open("script", form("", EMAIL + PASS + GO));
    await rig.page.type("#user", "ida@ex.t");
    const session = await rig.page.createCDPSession();
    await session.send("Input.imeSetComposition", {
      text: "¨",
      selectionStart: 1,
      selectionEnd: 1,
    });
    await session.send("Input.insertText", { text: "ä" });
    await session.detach();
    expect(await rig.text(".clipaha-hint")).toMatch(/other spelling: ida@ex.xn--t-0fa$/);
    await rig.page.type("#pass", "secret\n");
    expect(await rig.sent()).toEqual(login("ida@ex.tä"));
  });
});
