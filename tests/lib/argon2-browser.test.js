// The engine for WebAssembly without SIMD, on a library that gives wrong results as it can in WebKit.
import { expect, jest, test } from "@jest/globals";

let results;
jest.unstable_mockModule("argon2-browser/dist/argon2-bundled.min.js", () => ({
  default: () => ({ hash: async () => ({ hash: Uint8Array.of(results.shift()) }) }),
}));
const { argon2id } = await import("../../lib/argon2/fallbacks/argon2-browser.ts");

test.each([[[7, 7]], [[1, 7, 7]], [[7, 1, 7]], [[1, 2, 7, 7]]])(
  "of the runs %j, the result that comes twice counts",
  async (runs) => {
    results = [...runs];
    expect([await argon2id({}, () => {}), results]).toEqual([Uint8Array.of(7), []]);
  },
);

test("four different results give no hash", async () => {
  results = [1, 2, 3, 4, 4];
  await expect(argon2id({}, () => {})).rejects.toThrow("No two runs");
});
