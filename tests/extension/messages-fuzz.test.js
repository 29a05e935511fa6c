import fc from "fast-check";
import { ContentMessageSchema, UiRequestSchema } from "../../extension/messages/index.ts";
import { testBackground } from "../support/background.ts";

const SECRET = "5ec2e7".padEnd(64, "0");
const ACCOUNT = {
  ...{ origin: "https://a.test", id: "a.test", text: "standard", level: "low" },
  username: "saved-name",
};

const typesOf = (schema) => schema.options.map(({ entries }) => entries.type.literal);
const UI_TYPES = typesOf(UiRequestSchema);
const ALL_TYPES = [...UI_TYPES, ...typesOf(ContentMessageSchema), "hash", "warm"];

/** A world with one account, its site in tab 1, and fields that make a valid message of any type. */
async function prepare() {
  const world = testBackground();
  await world.vault.saveAccount({ ...ACCOUNT, hash: SECRET });
  const page = await world.visit(ACCOUNT.origin);
  const { target } = (await world.state()).form;
  const passphrase = "long enough";
  const fields = {
    ...{ ...target, target, username: ACCOUNT.username, password: "pw", hash: "0".repeat(64) },
    ...{
      key: "key",
      answer: "save",
      account: ACCOUNT,
      pairing: ACCOUNT,
      changes: { cacheDays: 0 },
    },
    ...{ passphrase, current: passphrase, next: passphrase, file: "{}", never: true },
    ...{ newPassword: "new", generated: false, draft: null, job: "job", credentialId: "00" },
    ...{ salt: "0".repeat(64), secret: "0".repeat(64) },
    ...{ manager: "pass", entry: { manager: "pass", key: "a" }, enabled: true, accepted: true },
  };
  const contents = async () => [await world.vault.list(), await world.vault.settings()];
  return { world, page, fields, contents };
}

const junk = fc.anything({ withBigInt: true, withTypedArray: true, stringUnit: "binary" });
const KEYS = [
  "type",
  "target",
  "document",
  "id",
  "level",
  "text",
  "username",
  "password",
  "hash",
  "changes",
  "tabId",
  "account",
  "file",
  "replace",
  "__proto__",
];

/** A function from valid fields to a message, whole, damaged or mere junk. */
const message = fc.oneof(
  { weight: 1, arbitrary: junk.map((value) => () => value) },
  {
    weight: 9,
    arbitrary: fc
      .tuple(
        fc.constantFrom(...ALL_TYPES),
        fc.dictionary(fc.constantFrom(...KEYS), junk, { maxKeys: 2 }),
      )
      .map(([type, damage]) => (fields) => ({ ...fields, type, ...damage })),
  },
);

test.each(UI_TYPES)("a content script cannot call %s", async (type) => {
  const { world, page, fields, contents } = await prepare();
  const before = await contents();
  expect(await page.say({ ...fields, type })).toBeNull();
  expect(page.connect({ ...fields, type })).toMatchObject({ closed: true, events: [] });
  expect(await contents()).toEqual(before);
  expect(page.fills).toEqual([]);

  // The message itself was sound: only its sender was at fault.
  const outcome = world.ui({
    ...fields,
    type,
    ...(type === "new-password" && { current: undefined }),
  });
  await world.clock.advance(2000);
  expect((await outcome).error?.code).not.toBe("invalid-input");
});

test("nothing that a page sends releases a secret, names an account or changes one", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(message, { maxLength: 8 }), async (messages) => {
      const { world, page, fields, contents } = await prepare();
      const [{ accounts, pairings, never }, settings] = await contents();
      const heard = [];
      for (const make of messages) {
        heard.push(await page.say(make(fields)), page.connect(make(fields)).events);
      }
      await world.clock.advance(10_000);
      expect(JSON.stringify(heard)).not.toMatch(/5ec2e7000|saved-name/);
      expect(page.fills).toEqual([]);
      expect(await contents()).toMatchObject([{ accounts, pairings, never }, settings]);
      expect(world.seen.awake).toBe(0);
    }),
  );
});

test("whatever one of the extension's pages sends is answered, and never with a hash", async () => {
  await fc.assert(
    fc.asyncProperty(message, async (make) => {
      const { world, fields } = await prepare();
      const outcome = world.ui(make(fields));
      await world.clock.advance(2000);
      expect(await outcome).toMatchObject({ ok: expect.any(Boolean) });
      expect(JSON.stringify(await outcome)).not.toContain(SECRET);
    }),
  );
});
