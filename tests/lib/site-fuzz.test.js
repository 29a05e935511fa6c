import fc from "fast-check";
import { Site } from "../../lib/server/index.ts";

test("other fields never sign in, and throw only our error", async () => {
  const moving = new Site({ id: "a.test", previousLevels: ["low"], legacy: () => false });
  const name = fc.constantFrom("hash", "hash_low", "hash_level", "hash_plaintext", "get");
  const value = fc.oneof(fc.anything(), fc.stringMatching(/^[\da-fA-F]{64}$/));
  const record = fc.oneof(
    fc.constantFrom(null, `clipaha1$medium$${"0".repeat(64)}`),
    fc.string({ unit: "binary" }),
  );
  await fc.assert(
    fc.asyncProperty(fc.dictionary(name, value), record, async (fields, record) => {
      expect(await moving.check(fields, record)).toBeNull();
      expect(moving.advice(fields)).toMatch(/\.$/);
      const made = await moving.newRecord(fields).catch((error) => error.code);
      expect(made).toMatch(/^(clipaha1\$medium\$[\da-f]{64}|invalid-input)$/);
    }),
  );
});
