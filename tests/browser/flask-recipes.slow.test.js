// Two ordinary Flask sites, converted by the diffs of docs/flask.md, and an old user of each.
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { fillForm, PASSWORD, recordPosts, signedInAs, submitForm } from "../support/demo.ts";
import { leaks } from "../support/leaks.ts";
import { output } from "../support/packages.ts";
import { scratch, start } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const OLD_PASSWORD = "her password from before";

describeBrowsers("the recipes for Flask", (name) => {
  let browser, context, page, server, posts;

  beforeAll(async () => (browser = await launch(name)));
  afterEach(() => Promise.all([context?.close(), posts?.close(), server?.stop()]));
  afterAll(() => browser?.close());

  async function open(recipe) {
    const cwd = scratch();
    await output(cwd, PYTHON, join(ROOT, "tests/server/flask_recipes.py"), recipe, cwd);
    const ready = /http:\/\/127\.0\.0\.1:(\d+)/;
    server = await start(PYTHON, ["-m", "flask", "--app=app", "run", "--port=0"], { ready, cwd });
    posts = await recordPosts({ port: Number(server.match[1]) });
    context = await browser.createBrowserContext();
    page = await context.newPage();
  }

  /** Resolves to whether the password left the browser. */
  async function signIn(username, password) {
    const earlier = posts.requests.length;
    await page.goto(posts.url("/auth/login"));
    await submitForm(page, { username, password });
    return leaks([password], { requests: posts.requests.slice(earlier) }).length > 0;
  }

  test.each(["tutorial", "wtforms"])(
    "%s: an old user moves, and then sends no password",
    async (recipe) => {
      await open(recipe);
      await page.goto(posts.url("/auth/register"));
      await submitForm(page, { username: "Alice", newPassword: PASSWORD });
      expect(leaks([PASSWORD], { requests: posts.requests })).toEqual([]);
      await signIn("Alice", PASSWORD);
      expect(await signedInAs(page)).toBe("Alice");

      expect(await signIn("Ann", OLD_PASSWORD)).toBe(true);
      expect(await page.$eval("#record", (record) => record.textContent)).toMatch(/^clipaha2\$low/);
      await context.deleteCookie(...(await context.cookies()));
      expect(await signIn("Ann", OLD_PASSWORD)).toBe(false);
      expect(await signedInAs(page)).toBe("Ann");
    },
    300_000,
  );

  test("the page carries out the Length of a WTForms field", async () => {
    await open("wtforms");
    await page.goto(posts.url("/auth/register"));
    await page.$eval("form", (form) => (form.noValidate = true));
    await fillForm(page, { username: "Alice", newPassword: "x7#qL9!vz" });
    await page.keyboard.press("Enter");
    const error = await page.waitForSelector(".clipaha-error");
    expect(await error.evaluate((element) => element.textContent)).toContain("10");
    expect(posts.all).toEqual([]);
  });
});
