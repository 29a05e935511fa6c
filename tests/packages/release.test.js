// What `npm run package` writes, and a git URL, installed outside the checkout as a stranger would.
import { unzipSync } from "fflate";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { inputOf } from "../support/engines.js";
import { fileIn, installedPackage, output } from "../support/packages.ts";
import { scratch, start } from "../support/processes.ts";
import { vectors } from "../support/vectors.ts";

const SLOW = 600_000;
/** Set by `npm test -- --all`, for the tests that each build the whole project once more. */
const REBUILD = Boolean(process.env.CLIPAHA_REBUILD);
const [vector] = vectors.hashes;
const release = scratch();
const venv = scratch();
const bin = (name) => join(venv, "bin", name);
const pip = (...args) =>
  output(venv, bin("pip"), "install", "--quiet", "-c", join(ROOT, "constraints.txt"), ...args);

/** A repository of the checkout's files as they are now, with nothing built or installed. */
async function repository() {
  const folder = scratch();
  const listed = await output(ROOT, "git", "ls-files", "-z", "-co", "--exclude-standard");
  for (const name of listed.split("\0").filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, name), join(folder, name), { verbatimSymlinks: true });
  }
  await output(folder, "git", "init", "--quiet");
  await output(folder, "git", "add", "--all");
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
  await output(folder, "git", ...author, "commit", "--no-gpg-sign", "--quiet", "--message=test");
  return folder;
}

/** With a host name, as older versions of pip demand. */
const gitUrl = async () => `git+file://localhost${await repository()}`;

async function expectLibrary(project) {
  writeFileSync(
    join(project, "main.ts"),
    `import { attach, hash, type Level, report } from "clipaha";
     // @ts-expect-error The types know the levels.
     const wrong: Level = "extreme";
     console.log(typeof attach, typeof report, await hash(${JSON.stringify(inputOf(vector))}));`,
  );
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  await output(project, tsc, "main.ts", "--strict", "--module", "nodenext");
  expect(await output(project, process.execPath, "main.js")).toBe(
    `function function ${vector.hash}\n`,
  );
}

async function expectDemo() {
  const args = ["-m", "clipaha_demo", "--port", "0", "--data", scratch()];
  const demo = await start(bin("python"), args, { ready: /http:\/\/localhost:\d+/, cwd: venv });
  try {
    const get = async (path) => (await fetch(demo.match[0] + path)).text();
    expect(await get("/login")).toContain('data-clipaha="localhost"');
    for (const script of ["clipaha.js", "clipaha-spake2plus.js"]) {
      expect(await get(`/${script}`)).toBe(readFileSync(join(ROOT, "dist", script), "utf8"));
    }
  } finally {
    await demo.stop();
  }
}

async function expectDoctor() {
  const home = [`HOME=${scratch()}`, "XDG_CONFIG_HOME=", "XDG_RUNTIME_DIR=", `TMPDIR=${scratch()}`];
  const doctor = await output(venv, "env", ...home, bin("clipaha-host"), "doctor").catch(
    (failure) => failure.stdout,
  );
  expect(doctor).toContain("clipaha-host install");
}

beforeAll(async () => {
  await output(ROOT, "npm", "run", "package", "--", release);
  await output(venv, PYTHON, "-m", "venv", venv);
}, SLOW);

describe.each(["chrome", "firefox"])("the %s archive", (browser) => {
  const archive = (folder) => readFileSync(fileIn(folder, new RegExp(`${browser}.*zip$`)));

  test("holds the manifest, the licences, and no key", () => {
    const files = unzipSync(new Uint8Array(archive(release)));
    const manifest = JSON.parse(Buffer.from(files["manifest.json"]).toString());
    expect(manifest).not.toHaveProperty("key");
    expect(Object.keys(files)).toEqual(
      expect.arrayContaining(["LICENSE", "clipaha-licenses.txt", manifest.action.default_popup]),
    );
  });
});

(REBUILD ? test : test.skip)(
  "a second build, in another folder, gives the same archives",
  async () => {
    const clone = await repository();
    for (const name of ["node_modules", ".venv"]) symlinkSync(join(ROOT, name), join(clone, name));
    await output(clone, "npm", "run", "package");
    for (const name of [/chrome.*zip$/, /firefox.*zip$/]) {
      const [first, second] = [release, join(clone, "release")].map((folder) =>
        readFileSync(fileIn(folder, name)),
      );
      expect(first.equals(second)).toBe(true);
    }
  },
  SLOW,
);

const SOURCES = [
  {
    source: "the packages",
    library: () => fileIn(release, /\.tgz$/),
    python: () =>
      pip(`${fileIn(release, /^clipaha-.*whl$/)}[demo]`, fileIn(release, /^clipaha_host-.*whl$/)),
  },
  {
    source: "a git URL",
    rebuilds: true,
    library: async () => `git+file://${await repository()}`,
    async python() {
      const url = await gitUrl();
      await output(venv, bin("pip"), "uninstall", "--quiet", "--yes", "clipaha", "clipaha-host");
      await pip(
        `clipaha[demo] @ ${url}#subdirectory=server-demo`,
        `clipaha-host @ ${url}#subdirectory=native-host`,
      );
    },
  },
];

describe.each(SOURCES.filter(({ rebuilds }) => REBUILD || !rebuilds))(
  "installed from $source",
  ({ library, python }) => {
    beforeAll(python, SLOW);
    test(
      "the library hashes in Node, with types",
      async () => expectLibrary(await installedPackage(await library())),
      SLOW,
    );
    test("the demo site serves its login page and the script", expectDemo);
    test("the host's doctor says what to do next", expectDoctor);
  },
);
