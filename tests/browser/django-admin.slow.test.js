// The admin's own pages, whose templates Clipaha does not replace, on the Django example.
import { PYTHON } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { PASSWORD } from "../support/demo.ts";
import { copyExample, startExample } from "../support/examples.ts";
import { output } from "../support/packages.ts";
import { describeBrowsers } from "../support/programs.ts";

const NEW_PASSWORD = "quite another pass phrase";

describeBrowsers("Django's admin", (name) => {
  let browser, folder, server;
  beforeAll(async () => {
    folder = await copyExample("django");
    [browser, server] = await Promise.all([launch(name), startExample(folder)]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  test("signs in, adds a user, and sets and disables her password", async () => {
    const flags = ["--noinput", "--username=Root", "--email=root@example.com"];
    const secret = `DJANGO_SUPERUSER_PASSWORD=${PASSWORD}`;
    await output(folder, "env", secret, PYTHON, "manage.py", "createsuperuser", ...flags);
    const page = await browser.newPage();
    const open = (path) => page.goto(`http://localhost:${server.port}${path}`);

    /** Types by each input's `autocomplete`, presses a button, and returns the next page's text. */
    async function submit(values, button) {
      for (const [autocomplete, typed] of Object.entries(values)) {
        for (const input of await page.$$(`[autocomplete=${autocomplete}]`))
          await input.type(typed);
      }
      await Promise.all([page.waitForNavigation({ timeout: 100_000 }), page.click(button)]);
      return page.$eval("body", (body) => body.textContent);
    }

    await open("/admin/");
    const login = { username: "Root", "current-password": PASSWORD };
    expect(await submit(login, "[type=submit]")).toContain("Site administration");

    await open("/admin/auth/user/add/");
    const added = await submit({ username: "Ann", "new-password": PASSWORD }, "[name=_save]");
    expect(added).toContain("clipaha1");

    await open("/admin/auth/user/2/password/");
    const changed = await submit({ "new-password": NEW_PASSWORD }, "[name=set-password]");
    expect(changed).toContain("Password changed successfully.");
    const check = `print(User.objects.get(username="ann").check_password("${NEW_PASSWORD}"))`;
    expect(await output(folder, PYTHON, "manage.py", "shell", "-v0", "-c", check)).toBe("True\n");

    await open("/admin/auth/user/2/password/");
    await page.click("[name=usable_password][value=false]");
    expect(await submit({}, "[name=unset-password]")).toContain("authentication was disabled");
  }, 400_000);
});
