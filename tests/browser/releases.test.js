// A device keeps its page script for years, and a visitor may never update the extension. So each
// release's script works with today's extension, and each release's extension with today's script.
/* global Clipaha */
import { createHash, createHmac, randomBytes } from "node:crypto";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { PASSWORD, signedInAs } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { output } from "../support/packages.ts";
import { typeAndSubmit } from "../support/plain-site.ts";
import { openPopup, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { RELEASES, unpackRelease } from "../support/releases.ts";
import { serve } from "../support/serve.ts";

/** Of PASSWORD, for ann at localhost, at the level low. */
const HASH = "38797d7eeb2560d47e272c6bead5e6de4e6181d84749de1c4e4d44d486d7e4d9";

const SPAKE2PLUS_VERIFIER = `
import sys
from clipaha._internal.spake2plus.verifier import Record, respond
hash, share = map(bytes.fromhex, sys.argv[1:])
reply = respond(Record.from_hash(hash), id="localhost", username="ann", share=share)
print(reply.share.hex(), reply.client_confirmation.hex(), reply.server_confirmation.hex())`;

/** Each gives the server's side of a proof: its endpoint, and the only login that it accepts. */
const PROOFS = {
  none: () => ({ login: () => ({ hash: HASH }) }),

  challenge() {
    const hash = Buffer.from(HASH, "hex");
    let nonce;
    return {
      endpoint: () => (nonce = randomBytes(16).toString("hex")),
      login() {
        const verifier = createHash("sha256").update(hash).digest();
        const pad = createHmac("sha256", verifier).update(nonce, "hex").update("\x03\0\0\0ann");
        const proof = pad.digest().map((byte, index) => byte ^ hash[index]);
        return { nonce, hash: proof.toString("hex") };
      },
    };
  },

  spake2plus() {
    let share, proof, confirmation;
    return {
      async endpoint({ body }) {
        const sent = new URLSearchParams(body);
        if (sent.has("proof")) return JSON.stringify({ confirmation });
        const reply = await output(
          ROOT,
          PYTHON,
          "-c",
          SPAKE2PLUS_VERIFIER,
          HASH,
          sent.get("share"),
        );
        [share, proof, confirmation] = reply.trim().split(" ");
        return JSON.stringify({ share });
      },
      login: () => ({ hash_proof: proof }),
    };
  },
};

/** A site on an origin of its own, whose scripts come from `folder`. */
async function serveSite(folder, proof) {
  const { endpoint, login } = PROOFS[proof]();
  const script = `<script src="/clipaha.js" defer></script>`;
  const attributes = endpoint ? `data-clipaha-proof="${proof}" data-clipaha-endpoint="/proof"` : "";
  const routes = {
    "/": `<!doctype html>${script}
      <form method="post" action="/login" data-clipaha="localhost" data-clipaha-level="low" ${attributes}>
        <input id="user" name="username" autocomplete="username" required>
        <input id="pass" type="password" autocomplete="current-password" data-clipaha-name="hash" required>
        <button id="go">Sign in</button>
      </form>`,
    "/proof": endpoint,
    "/login": `<!doctype html>${script}
      <meta name="clipaha-result" content="accepted"><p id="signed-in">ann</p>`,
  };
  return { ...(await serve(routes, { folder })), login };
}

/** Runs in the page. */
function postByScript(form) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(await Clipaha.credentials(form));
    Clipaha.report(form, (await fetch("/login", { method: "POST", body })).ok);
    document.body.append(
      Object.assign(document.createElement("p"), { id: "signed-in", textContent: "ann" }),
    );
  });
}

/** Runs in the page, and sets `hashed` once a worker or the extension has finished a hash. */
function watchHashing(form) {
  const note = ({ type }) => (self.hashed ||= type === "done");
  form.addEventListener("clipaha:to-page", ({ detail }) => note(JSON.parse(detail)));
  self.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => note(data));
    }
  };
}

const PAIRS = RELEASES.flatMap((version) => [
  { version, title: `the page script of ${version} with today's extension`, old: "script" },
  { version, title: `today's page script with the extension of ${version}`, old: "extension" },
]);

for (const { version, title, old } of PAIRS) {
  describeBrowsers(title, (name) => {
    let scripts, extension, site, page;

    beforeAll(async () => {
      const release = await unpackRelease(version);
      const build = join(release, name === "chromium" ? "chrome" : name);
      scripts = old === "script" ? join(release, "page") : join(ROOT, "dist");
      extension = await launchExtension(name, old === "script" ? {} : { build });
    });
    beforeEach(async () => (page = await extension.browser.newPage()));
    afterEach(() => Promise.all([page?.close(), site?.close()]));
    afterAll(() => extension?.browser.close());

    /** Opens the form, and waits until the script has claimed it from the extension. */
    async function visit(setUp = () => {}) {
      await page.goto(site.url());
      await page.waitForSelector("form[data-clipaha-script]");
      await page.$eval("form", setUp);
    }

    async function expectOneLogin() {
      await until(() => signedInAs(page).catch(() => null), 100_000);
      const requests = site.requests.splice(0);
      const logins = requests.filter(({ url }) => url.pathname === "/login");
      expect(logins.map(({ body }) => Object.fromEntries(new URLSearchParams(body)))).toEqual([
        { username: "ann", ...site.login() },
      ]);
      expect(JSON.stringify(requests)).not.toContain("battery");
    }

    async function expectSaveQuestion() {
      const question = await waitForPopup(page);
      await question.click("Save");
      await question.closed();
    }

    async function signInEachWay(proof, setUp) {
      site = await serveSite(scripts, proof);
      await visit(setUp);
      await typeAndSubmit(page, PASSWORD);
      await expectOneLogin();
      await expectSaveQuestion();

      await visit(setUp);
      await (await openPopup(page)).click("ann");
      await expectOneLogin();

      await visit(setUp);
      const { target } = (await extension.state(page)).form;
      await extension.ask({ type: "pair", target });
      await extension.ask({ type: "private-sign-in", target, username: "Ann", password: PASSWORD });
      await expectOneLogin();
    }

    test.each(Object.keys(PROOFS))(
      "typing, the save question, autofill and private sign-in, with the proof %s",
      (proof) => signInEachWay(proof),
      300_000,
    );

    if (old === "script") return;

    test("the same through credentials()", () => signInEachWay("none", postByScript), 300_000);

    test("an early hash reaches no cache, and no save question until it is submitted", async () => {
      const cached = async () =>
        (await extension.ask({ type: "options-state" })).listing.cacheEntries;
      site = await serveSite(scripts, "none");
      await extension.ask({ type: "clear-cache" });
      await visit(watchHashing);
      await page.type("#user", "ann");
      await page.type("#pass", PASSWORD);
      await until(() => page.evaluate("self.hashed"), 100_000);
      expect((await extension.state(page)).lastLogin).toBeFalsy();
      expect(await cached()).toBe(0);
      await page.keyboard.press("Enter");
      await expectOneLogin();
      await expectSaveQuestion();

      // The control: a hash that was asked for at submission is counted.
      await extension.ask({ type: "clear-cache" });
      await visit((form) => Clipaha.attach(form, { early: false }));
      await typeAndSubmit(page, PASSWORD);
      await until(async () => (await cached()) === 1);
    }, 300_000);
  });
}
