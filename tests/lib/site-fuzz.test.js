import { readFileSync } from "node:fs";
import fc from "fast-check";
import { Site } from "../../lib/server/index.ts";

const { values } = JSON.parse(readFileSync(new URL("../site-cases.json", import.meta.url), "utf8"));

/** One of the table's values, with a stretch of it replaced. */
function edited(...titles) {
  const digits = fc.string({ unit: fc.constantFrom(..."0af:=.$ A/"), maxLength: 70 });
  const patch = fc.oneof(fc.string({ unit: "binary" }), digits);
  return fc
    .tuple(fc.constantFrom(...titles), fc.nat(220), fc.nat(70), patch)
    .map(([title, start, length, text]) =>
      [...values[title]].toSpliced(start, length, text).join(""),
    );
}

test("other fields and records never sign in, and throw only our error", async () => {
  const site = new Site({
    id: "example.com",
    previousLevels: ["low"],
    legacy: () => false,
    decoy: "x",
  });
  const junk = fc.oneof(
    fc.anything(),
    edited("wrong hash", "wrong", "both, wrong", "wrong, with pw"),
  );
  const fields = fc.oneof(junk, fc.dictionary(fc.constantFrom("hash", "hash_level", "get"), junk));
  const record = fc.oneof(fc.constant(null), fc.uint8Array(), edited("stored, four", "nameless"));
  const names = fc.option(fc.array(fc.string({ unit: "binary" })), { nil: undefined });
  await fc.assert(
    fc.asyncProperty(fields, record, names, async (fields, record, names) => {
      expect(await site.check(fields, record, { names })).toBeNull();
      expect(await site.addNames(fields, record, { names })).toBeNull();
      expect(names ?? []).toEqual(expect.arrayContaining(site.missingNames(record, names ?? [])));
      const made = await site.newRecord(fields, { names }).catch((error) => error.code);
      expect(made === "invalid-input" || site.hasMoved(made)).toBe(true);
    }),
  );
});
