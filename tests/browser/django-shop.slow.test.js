// A Django project that had users before Clipaha, under a CSP with nonces.
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { PASSWORD, recordPosts } from "../support/demo.ts";
import { followLink, manage } from "../support/django.js";
import { ExampleSite, NEW_PASSWORD } from "../support/example-site.js";
import { startOnPort } from "../support/examples.ts";
import { output } from "../support/packages.ts";
import { scratch } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const OLD_PASSWORD = "her first pass phrase";
const PATHS = { register: "/sign-up/", login: "/", password: "/accounts/password_change/" };
const CSP = `
from csp.constants import NONCE
MIDDLEWARE += ["csp.middleware.CSPMiddleware"]
CONTENT_SECURITY_POLICY = {"DIRECTIVES": {"script-src": [NONCE, "'wasm-unsafe-eval'"], "worker-src": ["'self'"]}}
`;

describeBrowsers("an existing Django project", (name) => {
  const site = new ExampleSite(name, PATHS);

  beforeAll(async () => {
    site.folder = scratch();
    cpSync(join(ROOT, "tests/apps/shop"), site.folder, { recursive: true });
    appendFileSync(join(site.folder, "shop/settings.py"), CSP);
    await manage(site.folder, ["migrate"]);
    const ann = `User.objects.create_user("Ann", "ann@example.com", "${OLD_PASSWORD}")`;
    await manage(site.folder, ["shell", "-c", ann]);

    await output(site.folder, "git", "apply", join(ROOT, "tests/apps/shop.diff"));
    await manage(site.folder, ["migrate"]);
    const serve = 'exec "$0" manage.py runserver $PORT --noreload --insecure';
    site.server = await startOnPort(site.folder, ["sh", "-c", serve, PYTHON]);
    site.posts = await recordPosts(site.server);
    site.browser = await launch(name);
    site.page = await site.browser.newPage();
  }, 400_000);
  afterAll(() => Promise.all([site.browser?.close(), site.stop()]));

  test("moves an existing user, and then takes a new one through every flow unseen", async () => {
    await site.signIn("ann@example.com", OLD_PASSWORD);
    expect(await site.submit(null, { "current-password": OLD_PASSWORD })).toBe("accepted");
    await site.signOut();
    expect(await site.signIn("Ann", OLD_PASSWORD)).toBe("accepted");
    expect(site.posts.all.at(-1).get("password")).not.toContain(":plaintext=");
    await site.signOut();
    site.typed.delete(OLD_PASSWORD);

    expect(await site.register("bob", PASSWORD)).toBe("accepted");
    expect(await site.changePassword(PASSWORD, NEW_PASSWORD)).toBe("accepted");
    await site.submit("/profile/", { username: "rob", email: "rob@example.com" });
    expect(await site.submit(null, { "current-password": NEW_PASSWORD })).toBe("accepted");
    await site.signOut();
    expect(await site.signIn("rob@example.com", NEW_PASSWORD)).toBe("accepted");
    await site.signOut();

    await site.submit("/accounts/password_reset/", { email: "rob@example.com" });
    await followLink(site, "/accounts/reset/");
    await site.submit(null, { "new-password": PASSWORD });
    expect(await site.signIn("rob", PASSWORD)).toBe("accepted");
    expect(await site.visitor()).toBe("rob");
    expect(site.leaks()).toEqual([]);
  }, 400_000);
});
