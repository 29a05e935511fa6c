import { PASSWORD, recordPosts, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { leaks } from "../support/leaks.ts";
import { openPopup } from "../support/popup.ts";
import { describeBrowsers } from "../support/programs.ts";

const ANN = "ann@example.com";
const NEW_PASSWORD = "quite another password";

describeBrowsers("the demo with SPAKE2+", (name) => {
  let extension, page, demo, posts;

  beforeAll(async () => {
    demo = await startDemo({ proof: "spake2plus" });
    posts = await recordPosts(demo);
    extension = await launchExtension(name);
    page = await extension.browser.newPage();
    page.setDefaultTimeout(100_000);
  });
  afterAll(async () => {
    await extension?.browser.close();
    await posts?.close();
    await demo?.stop();
  });

  async function autofill(path) {
    await page.goto(posts.url(path));
    const popup = await openPopup(page);
    await Promise.all([page.waitForNavigation(), popup.click(ANN)]);
  }

  test("typing and autofill sign in, and no request holds a password or a hash", async () => {
    await page.goto(posts.url("/register"));
    await submitForm(page, { username: ANN, newPassword: PASSWORD });
    await page.goto(await demo.mailedLink(ANN));
    await submitForm(page, { username: ANN, password: NEW_PASSWORD });
    expect(await page.$("meta[name=clipaha-result][content=rejected]")).not.toBeNull();
    await submitForm(page, { password: PASSWORD });
    expect(await signedInAs(page)).toBe(ANN);
    await extension.saveLogin(page);

    for (const path of ["/login", "/login/extension"]) {
      await Promise.all([page.waitForNavigation(), page.click("#logout button")]);
      await autofill(path);
      expect(await signedInAs(page)).toBe(ANN);
    }

    await page.goto(posts.url("/password"));
    await submitForm(page, { password: PASSWORD, newPassword: NEW_PASSWORD });
    expect(await page.$("meta[name=clipaha-result][content=accepted]")).not.toBeNull();

    const secrets = [PASSWORD, NEW_PASSWORD, await demo.hash(ANN, PASSWORD)];
    expect(leaks(secrets, { requests: posts.requests, folder: demo.data })).toEqual([]);
    expect(posts.all.at(-1).get("new_hash_record")).toHaveLength(194);
  }, 300_000);
});
