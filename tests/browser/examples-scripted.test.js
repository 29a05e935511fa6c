// The React and Vue examples, whose forms post by script.
import { launch } from "../support/browsers.ts";
import { PASSWORD, recordPosts, signedInAs } from "../support/demo.ts";
import { copyExample, startExample } from "../support/examples.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const ONLY_THE_HASH = {
  username: "ann",
  password: expect.stringMatching(/^clipaha2:current:[^=]+$/),
};

describeBrowsers("the example", (name) => {
  let plain, extension;
  beforeAll(async () => {
    [plain, extension] = await Promise.all([launch(name), launchExtension(name)]);
  });
  afterAll(() => Promise.all([plain?.close(), extension?.browser.close()]));

  describe.each(["react", "vue"])("%s", (example) => {
    let server, posts, page;

    beforeAll(async () => {
      server = await startExample(await copyExample(example));
      posts = await recordPosts(server);
    });
    afterEach(() => page?.close());
    afterAll(() => posts?.close().then(() => server.stop()));

    async function visit() {
      await page.goto(posts.url());
      await page.waitForSelector("form");
    }

    async function type(password) {
      await page.click("[type=password]", { count: 3 });
      await page.keyboard.type(`${password}\n`);
    }

    /** The server has received one post since the last call, with the hash and nothing else. */
    function expectOnePost() {
      expect(posts.bodies.splice(0).map((body) => JSON.parse(body))).toEqual([ONLY_THE_HASH]);
    }

    async function expectSignedIn() {
      expect(await until(() => signedInAs(page))).toBe("ann");
      expectOnePost();
    }

    test("signs in by typing, after a wrong password", async () => {
      page = await plain.newPage();
      await visit();
      await page.type("[name=username]", "Ann ");
      await type("not her password");
      await until(() => page.evaluate(() => document.body.innerText.includes("is wrong")));
      expectOnePost();
      await type(PASSWORD);
      await expectSignedIn();
    });

    test("posts once while the site is slow, and does not call its failure a wrong password", async () => {
      page = await plain.newPage();
      await visit();
      await page.evaluate(() => {
        const { fetch } = window;
        window.answers = [];
        window.fetch = (url, init) =>
          url === "/session"
            ? new Promise((answer) => window.answers.push(answer))
            : fetch(url, init);
      });
      await page.type("[name=username]", "ann");
      await type(PASSWORD);
      await until(() => page.evaluate(() => window.answers.length), 100_000);
      await page.keyboard.press("Enter");
      await page.click("button");
      await page.evaluate(() => window.answers[0](new Response("", { status: 503 })));
      await until(() => page.evaluate(() => document.body.innerText.includes("could not check")));
      expect(await page.evaluate(() => window.answers.length)).toBe(1);
      await page.click("button");
      await until(() => page.evaluate(() => window.answers.length === 2));
    });

    test("gets the save question, and signs in by autofill and in private", async () => {
      page = await extension.browser.newPage();
      await visit();
      await page.type("[name=username]", "Ann ");
      await type(PASSWORD);
      await expectSignedIn();
      const question = await waitForPopup(page);
      await question.click("Save");
      await question.closed();

      await visit();
      await (await openPopup(page)).click("ann");
      await expectSignedIn();

      await visit();
      const { target } = (await extension.state(page)).form;
      await extension.ask({ type: "pair", target });
      await extension.ask({ type: "private-sign-in", target, username: "Ann", password: PASSWORD });
      await expectSignedIn();
      await extension.ask({ type: "reset" });
    }, 300_000);
  });
});
