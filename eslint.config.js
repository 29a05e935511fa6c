import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/**
 * Imports run one way: `files` may import nothing whose path matches `regex`.
 * @param {string} files
 * @param {string} regex
 * @returns {import("eslint").Linter.Config}
 */
function layer(files, regex) {
  const message = "Imports run one way; see docs/architecture.md.";
  return {
    files: [files],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex, message }] }] },
  };
}

export default defineConfig(
  globalIgnores([
    "dist",
    "release",
    "**/.venv",
    "**/.data",
    ".tools",
    "server-demo/clipaha/static",
  ]),
  // AssemblyScript has its own compiler, which checks it in the build.
  globalIgnores(["lib/argon2/assembly", "**/*.generated.js"]),
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  {
    files: ["tests/**"],
    languageOptions: { globals: { ...globals.jest, ...globals.webextensions } },
  },
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ["lib/**", "extension/**"],
    rules: {
      // No secret reaches a log, and users' text is only ever set as text.
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
      "no-restricted-syntax": ["error", "JSXAttribute[name.name=/innerHTML/i]"],
    },
  },
  layer("lib/**", "/extension/"),
  layer("lib/scheme/**", "^(?!\\./|@noble/)"),
  layer("lib/server/**", "^(?!\\./|\\.\\./scheme/|@noble/)"),
  layer("lib/argon2/**", "/(extension|form|proof)/"),
  layer("lib/proof/**", "/(extension|form|argon2)/"),
  layer("extension/background/**", "\\.\\./(content|ui)/"),
  layer("extension/decision.ts", "\\./(background|content|host|ui)/"),
  layer("extension/content/**", "\\.\\./(background|vault|host|ui)/"),
  layer("extension/ui/**", "\\.\\./(background|content)/"),
  layer("extension/vault/**", "\\.\\./(background|content|host|messages|ui)/"),
);
