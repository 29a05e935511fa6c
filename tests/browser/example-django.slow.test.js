// examples/django, used as a visitor would, with the extension and without.
import { PASSWORD } from "../support/demo.ts";
import { followLink, manage } from "../support/django.js";
import {
  describeExample,
  NEW_PASSWORD,
  testBadRequests,
  testExtension,
  testHabits,
  testPasswordLife,
} from "../support/example-site.js";

describeExample("django", (site) => {
  testPasswordLife(site);
  testExtension(site);
  testBadRequests(site);
  testHabits(site, { hasReset: true });

  test("the page carries out Django's four validators", async () => {
    await site.goto(site.paths.register);
    const sent = site.posts.all.length;
    for (const typed of ["x7#Qp", "830571946205718364", "fqrg7cs493", "nosredna.rehpotsirhc"]) {
      await site.fill({ username: "christopher.anderson", "new-password": typed });
      await site.page.keyboard.press("Enter");
      await site.page.waitForSelector(".clipaha-error, form:has(:invalid)");
      await site.page.reload();
    }
    expect(site.posts.all).toHaveLength(sent);
  });

  test("the admin adds a user, renames her, and disables her password; she resets it", async () => {
    const press = (button) => site.navigation(site.page.click(button));
    const flags = ["--noinput", "--username=Root", "--email=root@example.com"];
    await manage(
      site.folder,
      ["createsuperuser", ...flags],
      `DJANGO_SUPERUSER_PASSWORD=${PASSWORD}`,
    );
    await site.submit("/admin/", { username: "Root", "current-password": PASSWORD });
    await site.submit("/admin/auth/user/add/", { username: "İpek", "new-password": PASSWORD });
    expect(await site.text()).toContain("clipaha2");
    const page = new URL(site.page.url()).pathname;

    await site.submit(null, { username: "fay", email: "fay@example.com" });
    expect(await site.text()).toContain("until the password is reset");
    await site.submit("/accounts/password_reset/", { email: "fay@example.com" });
    await followLink(site, "/accounts/reset/");
    await site.submit(null, { "new-password": NEW_PASSWORD });
    expect(await site.signIn("fay", NEW_PASSWORD)).toBe("accepted");

    await site.signIn("root", PASSWORD);
    await site.goto(page.replace("change", "password"));
    await site.page.click("[name=usable_password][value=false]");
    await press("[name=unset-password]");
    expect(await site.text()).toContain("authentication was disabled");
  }, 400_000);
});
