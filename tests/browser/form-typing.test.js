// Which hashes start while the user types, and which are kept.
import { form, formRig, GO, hashOf, NEW, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

const REPEAT = `<input id="repeat" type="password" autocomplete="new-password">`;
const ALIAS = `<input id="alias" name="email" data-clipaha-alias>`;
const CODE = `<input id="code" name="code" autocomplete="one-time-code">`;
const CREDENTIAL = `data-clipaha-format="credential"`;
const STRONG = "zq4+odwy-elm";

describeEngines("while the user types", (name) => {
  const rig = formRig(name);

  /** Opens the form on a clock that only `wait` moves, and notes each hash that is asked for. */
  async function open(fields, attributes = "") {
    await rig.open("script", form(attributes, fields + GO));
    await rig.page.$eval("form", (form) => {
      let [now, timers] = [performance.now(), []];
      const real = window.setTimeout;
      performance.now = () => now;
      window.setTimeout = (task, delay) =>
        delay >= 1 ? timers.push({ task, at: now + delay }) : real(task);
      window.wait = async (milliseconds) => {
        await new Promise(real);
        const end = now + milliseconds;
        const due = timers.filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
        timers = timers.filter(({ at }) => at > end);
        for (const { task, at } of due) {
          now = at;
          task();
        }
        now = end;
        await new Promise(real);
      };
      window.asked = [];
      form.addEventListener("clipaha:to-extension", ({ detail }) => {
        const { type, username, password, level } = JSON.parse(detail);
        const notes = [level !== "medium" && level, type === "hash" && "submitted"].filter(Boolean);
        if (password) window.asked.push([username, password, ...notes].join(" "));
      });
    });
  }
  const wait = (milliseconds) => rig.page.evaluate((time) => window.wait(time), milliseconds);
  const pause = () => wait(500);
  /** Takes the hashes that were asked for since the last call. */
  const asked = () => rig.page.evaluate(() => window.asked.splice(0));
  async function type(id, text, gap = 300) {
    await rig.page.focus(`#${id}`);
    for (const key of text) {
      await rig.page.keyboard.type(key);
      await wait(gap);
    }
  }
  async function enter() {
    await rig.page.keyboard.press("Enter");
    return rig.sent();
  }

  test("a login hashes at each key from the eighth, in memory that is warmed once", async () => {
    await open(USER + PASS);
    await type("user", "ann");
    await type("pass", "1234567");
    expect(await asked()).toEqual([]);
    await type("pass", "8", 0);
    expect(await asked()).toEqual(["ann 12345678"]);
    await wait(140);
    await type("pass", "9", 0);
    expect((await enter()).hash).toBe(hashOf("123456789"));
    expect(await asked()).toEqual(["ann 123456789"]);
    expect(await rig.log()).toEqual(["warm medium", "early medium", "early medium", "cool"]);
  });

  test("a shorter password is hashed in a pause", async () => {
    await open(USER + PASS);
    await type("user", "ann");
    await type("pass", "123");
    await pause();
    expect(await asked()).toEqual(["ann 123"]);
  });

  test("a key that is held down starts eight hashes a second at most", async () => {
    await open(USER + PASS);
    await rig.set({ user: "ann", pass: "12345678" });
    await type("pass", "x".repeat(30), 33);
    await wait(125);
    const hashes = await asked();
    expect(hashes.length).toBeLessThanOrEqual(9);
    expect(hashes.at(-1)).toHaveLength("ann 12345678".length + 30);
  });

  test.each([`minlength="10"`, `pattern=".*0"`])("nothing starts against %s", async (rule) => {
    await open(USER + withAttributes(PASS, rule));
    await rig.set({ user: "ann" });
    await type("pass", "123456789");
    await pause();
    await type("pass", "0");
    expect(await asked()).toEqual(["ann 1234567890"]);
  });

  test("nothing starts until the user has left the name", async () => {
    await open(USER + PASS);
    await rig.set({ pass: "12345678" });
    await type("user", "ann", 1000);
    expect(await asked()).toEqual([]);
    await rig.page.keyboard.press("Tab");
    await wait(0);
    expect(await asked()).toEqual(["ann 12345678"]);
  });

  test("a change hashes each password once, while the next is typed", async () => {
    const fields = USER + ALIAS + PASS + withAttributes(NEW, "required") + REPEAT;
    await open(fields, `${CREDENTIAL} data-clipaha-previous-levels="low"`);
    await rig.set({ user: "ann", alias: "ann@a.test" });
    await type("pass", "old password");
    expect(await asked()).toEqual([]);
    await type("new", STRONG);
    expect(await asked()).toEqual(["ann old password", "ann old password low"]);
    await type("repeat", STRONG[0]);
    expect(await asked()).toEqual([`ann ${STRONG}`, `ann@a.test ${STRONG}`]);
    await type("repeat", STRONG.slice(1));

    // An edit costs only the hashes that depend on it.
    await type("alias", "s");
    await rig.page.focus("#repeat");
    await wait(0);
    const typed = await enter();
    expect(await asked()).toEqual([`ann@a.tests ${STRONG}`]);

    await open(fields, `${CREDENTIAL} data-clipaha-previous-levels="low"`);
    await rig.submit({ alias: "ann@a.tests", pass: "old password", new: STRONG, repeat: STRONG });
    expect(await rig.sent()).toEqual(typed);
  });

  test("a running hash goes on through edits of other inputs, and a wrong repeat sends nothing", async () => {
    await open(USER + NEW + REPEAT);
    await rig.set({ user: "ann" });
    await type("new", "slow");
    await type("repeat", "slox");
    expect(await rig.log()).toEqual(["warm medium", "early medium"]);
    await rig.finish();
    await rig.page.keyboard.press("Enter");
    expect(await rig.error()).toMatchObject({ key: "passwords-differ" });
    await rig.page.keyboard.press("Backspace");
    await type("repeat", "w");
    expect((await enter()).new_hash).toBe(hashOf("slow"));
    expect(await asked()).toEqual(["ann slow"]);
  });

  test("a page that is left after a refusal forgets its hashes", async () => {
    await open(USER + NEW + REPEAT);
    await rig.set({ user: "ann" });
    await type("new", "pw");
    await type("repeat", "px");
    await rig.page.keyboard.press("Enter");
    expect(await rig.error()).toMatchObject({ key: "passwords-differ" });
    await rig.page.evaluate(() => dispatchEvent(new Event("pagehide")));
    await rig.page.keyboard.press("Backspace");
    await type("repeat", "w");
    expect((await enter()).new_hash).toBe(hashOf("pw"));
    expect(await asked()).toEqual(["ann pw", "ann pw"]);
  });

  test("a hash that fails early is tried again only at submission", async () => {
    await open(USER + PASS + CODE);
    await rig.set({ user: "ann" });
    await type("pass", "huge");
    await type("code", "123");
    await rig.page.keyboard.press("Enter");
    expect(await rig.error()).toMatchObject({ code: "out-of-memory" });
    expect(await asked()).toEqual(["ann huge", "ann huge submitted"]);
  });

  test("the memory is held without a break, and let go once the typing has stopped", async () => {
    await open(USER + PASS);
    await type("user", "ab", 16_000);
    await until(async () => (await rig.log()).length === 3);
    expect(await rig.log()).toEqual(["warm medium", "warm medium", "cool"]);
    await wait(30_000);
    expect((await rig.log()).slice(3)).toEqual(["cool"]);
  });
});
