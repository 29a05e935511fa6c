// examples/flask, used as a visitor would, with the extension and without.
import { PYTHON } from "../../scripts/shell.js";
import { PASSWORD } from "../support/demo.ts";
import {
  describeExample,
  testBadRequests,
  testExtension,
  testHabits,
  testPasswordLife,
} from "../support/example-site.js";
import { output } from "../support/packages.ts";

const GIVE_AN_ADDRESS = `import accounts
gus = accounts.by_name("gus")
accounts.update(gus, gus._replace(email="gus@example.org"))`;

describeExample("flask", (site) => {
  testPasswordLife(site);
  testExtension(site);
  testBadRequests(site);
  testHabits(site);

  test("signs in by name or address, also after both are changed with a second press", async () => {
    await site.register("fay", PASSWORD);
    expect(await site.signIn("Fay@example.com", PASSWORD)).toBe("accepted");
    site.posts.pressTwice();
    const names = { new_username: "Faye", email: "faye@example.org" };
    await site.submit("/names", { ...names, "current-password": PASSWORD });
    expect(await site.text()).toContain("Signed in as faye.");

    await site.signOut();
    expect(await site.signIn("fay", PASSWORD)).toBe("rejected");
    for (const name of Object.values(names)) {
      expect(await site.signIn(name, PASSWORD)).toBe("accepted");
    }
  }, 400_000);

  test("asks once for the password when an admin has changed the address", async () => {
    await site.register("gus", PASSWORD);
    await output(site.folder, PYTHON, "-c", GIVE_AN_ADDRESS);
    await site.signIn("gus", PASSWORD);
    expect(await site.text()).toContain("Then you can sign in as gus@example.org too.");
    expect(await site.submit(null, { "current-password": PASSWORD })).toBe("accepted");

    await site.signOut();
    await site.signIn("gus@example.org", PASSWORD);
    expect(await site.text()).toContain("Signed in as gus.");
  }, 400_000);
});
