// Nothing is published, so a registry's package of our name would be a stranger's.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { dependenciesOf } from "../support/examples.ts";
import { checkoutFiles } from "../support/packages.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const FILES = await checkoutFiles();
const NODE_EXAMPLES = FILES.flatMap(
  (path) => /^examples\/(\w+)\/package\.json$/.exec(path)?.[1] ?? [],
);

test.each(NODE_EXAMPLES)("%s takes clipaha from a file, and the rest as it is tested", (name) => {
  const { clipaha, ...others } = dependenciesOf(name);
  expect(clipaha).toBe("file:clipaha.tgz");
  expect(JSON.parse(read("package.json")).devDependencies).toMatchObject(others);
});

test("no command or list of requirements asks for our packages by name alone", () => {
  const name = String.raw`["']?clipaha([-_]host)?(\[[\w,]+\])?(?![\w.\[/-]| @)`;
  const command = new RegExp(String.raw`\b(npm (i|install|add)|pipx? install)( -\S+)* ${name}`);
  const requirement = new RegExp(`^${name}`, "m");
  expect(`pip install -U "${"clipaha"}[django]"`).toMatch(command);
  const texts = FILES.filter((path) => /\.(md|txt|toml|json|py|[jt]sx?)$/.test(path));
  expect(texts.filter((path) => command.test(read(path)))).toEqual([]);
  const lists = texts.filter((path) => /requirements.*\.txt$/.test(path));
  expect(lists.filter((path) => requirement.test(read(path)))).toEqual([]);
});

test("every part has the version at the top of the changelog", () => {
  const [, version] = /^## (.*)$/m.exec(read("CHANGELOG.md"));
  const lock = JSON.parse(read("package-lock.json"));
  const ofPython = (folder) => /^version = "(.*)"$/m.exec(read(`${folder}/pyproject.toml`))[1];
  const versions = {
    npm: JSON.parse(read("package.json")).version,
    lock: lock.version,
    "lock's root": lock.packages[""].version,
    extension: JSON.parse(read("manifest.json")).version,
    server: ofPython("server-demo"),
    host: ofPython("native-host"),
  };
  expect(Object.entries(versions).filter(([, own]) => own !== version)).toEqual([]);
});
