// What a new user meets: the toolbar's icon, and a site on this computer.
import { launchExtension } from "../support/extension.ts";
import { loginForm, plainSite } from "../support/plain-site.ts";
import { openPopup } from "../support/popup.ts";
import { describeBrowsers } from "../support/programs.ts";

const FIELDS = [
  ["<label>E-mail address <input NAME></label>", "email"],
  ["<label>Username or email <input NAME></label>", "username-or-email"],
  ['<label for="n">メールアドレス</label><input id="n" NAME>', "email"],
  ['<input NAME aria-label="Téléphone">', "phone"],
  ['<input NAME placeholder="E-Mail">', "email"],
  ['<input NAME type="email">', "email"],
  ['<label>User <input NAME inputmode="email"></label>', "username"],
  ["<label>Your master password <input NAME></label>", "username"],
];

describeBrowsers("the first run", (name) => {
  let extension, site, page;

  beforeAll(async () => {
    const routes = {
      "/field": ({ url }) =>
        loginForm("localhost").replace(
          /<input id="user".*>/,
          FIELDS[url.searchParams.get("n")][0].replace("NAME", 'autocomplete="username"'),
        ),
    };
    [site, extension] = await Promise.all([
      plainSite(routes),
      launchExtension(name, { pinned: true }),
    ]);
    page = await extension.browser.newPage();
  });
  afterAll(() => Promise.all([extension?.browser.close(), site?.close()]));

  test("has the icon in the toolbar, in Firefox and in the browser of `npm start`", async () => {
    const isShown = "chrome.action.getUserSettings().then(({ isOnToolbar }) => isOnToolbar)";
    expect(await extension.page.evaluate(isShown)).toBe(true);
  });

  test.each(FIELDS.map((row, n) => [...row, n]))("takes %s for: %s", async (_, kind, n) => {
    await page.goto(site.url(`/field?n=${n}`, "localhost"));
    expect((await extension.state(page)).form.nameKind).toBe(kind);
  });

  test("signs in on localhost with no question, under the page's word for the name", async () => {
    await page.goto(site.url("/field?n=0", "localhost"));
    await extension.state(page);
    const popup = await openPopup(page);
    await popup.fill("E-mail address", "ann@example.com");
    await popup.fill("Password", "secret");
    await popup.click("Sign in");
    expect(await site.nextLogin()).toMatch(/^[0-9a-f]{64}$/);
  });
});
