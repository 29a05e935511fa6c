/** @type {import("jest").Config} */
export default {
  roots: ["<rootDir>/tests"],
  testMatch: ["**/*.test.js"],
  extensionsToTreatAsEsm: [".ts"],
  transform: {
    "\\.ts$": ["@swc/jest", { jsc: { target: "es2022", parser: { syntax: "typescript" } } }],
  },
  setupFiles: ["<rootDir>/tests/support/seed.ts"],
  testTimeout: 120_000,
};
