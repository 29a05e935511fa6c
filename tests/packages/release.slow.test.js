// What `npm run package` writes.
import { unzipSync } from "fflate";
import { readFileSync } from "node:fs";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import {
  describeNpmPackage,
  describePythonPackages,
  EXTRAS,
  installedVenv,
} from "../support/installed.js";
import { fileIn, output } from "../support/packages.ts";
import { plainSite } from "../support/plain-site.ts";
import { scratch, until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { vectors } from "../support/vectors.ts";

const release = scratch();
const archive = (browser) => fileIn(release, new RegExp(`${browser}.*zip$`));

beforeAll(() => output(ROOT, "npm", "run", "package", "--", release), 600_000);

describe.each(["chrome", "firefox"])("the %s archive", (browser) => {
  test("holds the manifest, the licences, and no key", () => {
    const files = unzipSync(new Uint8Array(readFileSync(archive(browser))));
    const manifest = JSON.parse(Buffer.from(files["manifest.json"]).toString());
    expect(manifest).not.toHaveProperty("key");
    expect(Object.keys(files)).toEqual(
      expect.arrayContaining(["LICENSE", "clipaha-licenses.txt", manifest.action.default_popup]),
    );
  });
});

describeBrowsers("the archive", (name) => {
  test("installs, and hashes a login on a page with no script", async () => {
    const [{ id, username, password, hash }] = vectors.hashes;
    // Firefox takes the archive as it is, and Chromium only its contents.
    let extension = archive("firefox");
    if (name === "chromium") {
      extension = scratch();
      await output(extension, PYTHON, "-m", "zipfile", "--extract", archive("chrome"), ".");
    }
    const [site, browser] = await Promise.all([plainSite(), launch(name, { extension })]);
    try {
      // The first-run page would take the focus in the middle of typing.
      await until(async () => (await browser.pages()).length > 1);
      const page = await browser.newPage();
      await page.goto(site.url(`/?id=${id}`));
      await page.type("#user", username);
      await page.type("#pass", `${password}\n`);
      expect(await site.nextLogin()).toBe(hash);
    } finally {
      await Promise.all([site.close(), browser.close()]);
    }
  });
});

describeNpmPackage(() => fileIn(release, /\.tgz$/));

const wheel = () => fileIn(release, /^clipaha-.*whl$/);

test("every extra of the wheel is tested, and none asks a registry for clipaha", () => {
  const files = Object.entries(unzipSync(new Uint8Array(readFileSync(wheel()))));
  const metadata = Buffer.from(files.find(([name]) => name.endsWith("/METADATA"))[1]).toString();
  const extras = metadata.match(/(?<=^Provides-Extra: ).*/gm);
  expect(extras.sort()).toEqual(Object.keys(EXTRAS).sort());
  expect(metadata).not.toMatch(/^Requires-Dist: clipaha/m);
});

// Each in an environment of its own, where no other extra can supply what it forgot to ask for.
describePythonPackages({
  withClipaha: (extra) => installedVenv(extra ? `${wheel()}[${extra}]` : wheel()),
  withHost: () => installedVenv(fileIn(release, /^clipaha_host-.*whl$/)),
});
