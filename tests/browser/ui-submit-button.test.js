// A page may keep its submit button disabled until a password is typed. A fill has to enable it.
import { form, formRig, GO, PASS, USER, withAttributes } from "../support/forms.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

describeBrowsers("a disabled submit button", (name) => {
  const rig = formRig(name);

  test.each([
    ["the form is reset", true, () => rig.page.$eval("form", (form) => form.reset())],
    ["the username is edited", true, () => rig.page.type("#user", "e")],
    ["a password is typed", false, () => rig.page.type("#pass", "s")],
  ])("when a fill is dropped because %s, is disabled: %s", async (_, disabled, drop) => {
    await rig.open("extension", form("", USER + PASS + withAttributes(GO, "disabled")));
    await rig.fill({ hash: "5a".repeat(32), submit: false });
    expect(await rig.has("#go:enabled")).toBe(true);
    await drop();
    await until(async () => !(await rig.has(".clipaha-filled")));
    expect(await rig.has("#go:disabled")).toBe(disabled);
  });
});
