// Holds docs/reference.md and the npm package's exports to each other.
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { clipahaClient } from "../../lib/better-auth/client.ts";
import { ERROR_CODES } from "../../lib/scheme/index.ts";
import { Site } from "../../lib/server/index.ts";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const tables = read("docs/reference.md")
  .match(/(^\|.*\n)+/gm)
  .map((table) => table.match(/.+/g).map((row) => row.split("|").map((cell) => cell.trim())));

/** Returns the cells under a heading. */
function column(heading) {
  const [headings, , ...rows] = tables.find(([headings]) => headings.includes(heading));
  return rows.map((row) => row[headings.indexOf(heading)]);
}

/** Returns the names in the cells' code, each as "name" or as "type Name". */
function namesIn(cells) {
  const names = cells.flatMap((cell) =>
    [...cell.matchAll(/`(?:await |new )?([\w-]+).*?`/g)].map(([, name]) =>
      cell.startsWith("Types:") ? `type ${name}` : name,
    ),
  );
  return names.sort();
}

const listed = (scope) => namesIn(column(`JavaScript: \`${scope}\``));

/** Reads the source, because a type leaves nothing to import. */
function exportsOf(path) {
  const { statements } = ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest);
  const names = statements.flatMap((node) => {
    if (ts.isExportAssignment(node)) return "default";
    if (ts.isExportDeclaration(node)) {
      return node.exportClause.elements.map(({ name, isTypeOnly }) =>
        node.isTypeOnly || isTypeOnly ? `type ${name.text}` : name.text,
      );
    }
    if (!node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)) return [];
    if (ts.isVariableStatement(node)) {
      return node.declarationList.declarations
        .flatMap((declaration) => declaration.name.elements ?? declaration)
        .map(({ name }) => name.text);
    }
    const isType = ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
    return isType ? `type ${node.name.text}` : node.name.text;
  });
  return names.sort();
}

const LANGUAGES = readdirSync(new URL("lib/locales", root)).map((file) => file.replace(".ts", ""));
const MODULES = Object.entries(JSON.parse(read("package.json")).exports)
  .filter(([, { types }]) => types)
  .map(([path, { types }]) => [
    path.replace(".", "clipaha"),
    types.replace("./dist/types", "lib").replace(".d.ts", ".ts"),
  ]);

test("the page has a table for each module, and for no other", () => {
  const scopes = tables.flatMap(([headings]) =>
    headings.flatMap((heading) => /^JavaScript: `(clipaha.*)`$/.exec(heading)?.[1] ?? []),
  );
  expect(scopes.sort()).toEqual(MODULES.map(([module]) => module).sort());
});

test.each(MODULES)("it lists exactly what %s exports", (module, source) => {
  for (const path of new Set(LANGUAGES.map((language) => source.replace("*", language)))) {
    expect(listed(module)).toEqual(exportsOf(path));
  }
});

test("Node's entry point has the same functions", () => {
  const values = listed("clipaha").filter((name) => !name.startsWith("type "));
  expect(exportsOf("lib/node.ts")).toEqual(values);
});

test("it lists exactly the languages", () => {
  const [, , [, , meaning]] = tables.find(([headings]) => headings[1].includes("locales"));
  expect(namesIn([meaning.split("each of")[1]])).toEqual(LANGUAGES);
});

test("it lists exactly the calls of a Site", () => {
  const calls = Object.getOwnPropertyNames(Site.prototype).filter((name) => name !== "constructor");
  expect(listed("Site")).toEqual(calls.sort());
  for (const cell of column("JavaScript: `Site`")) {
    const call = Site.prototype[namesIn([cell])[0]];
    expect([cell, call.constructor.name === "AsyncFunction"]).toEqual([cell, /await/.test(cell)]);
  }
});

test("it lists exactly what the plug-in adds to an auth client", () => {
  const { clipaha } = clipahaClient().getActions();
  expect(listed("authClient.clipaha")).toEqual(Object.keys(clipaha).sort());
});

test("it lists exactly the error codes", () => {
  expect(namesIn(column("Code"))).toEqual([...ERROR_CODES].sort());
});
