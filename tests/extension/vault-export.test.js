import { LIMITS } from "../../extension/vault/index.ts";
import {
  dataKeyOf,
  payloadOf,
  toDocument,
  toStored,
  withChecksum,
  withPayload,
} from "../support/vault-format.ts";
import {
  CACHED,
  lastingVault,
  memoryVault,
  PASSPHRASE,
  quickKdf,
  sampleAccount,
  sampleQuery,
} from "../support/vault.ts";

const ACCOUNT = sampleAccount(1);
const NOTHING = { added: 0, replaced: 0, unchanged: 0, conflicts: [] };

const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const keyOf = (document) => dataKeyOf(document, PASSPHRASE, quickKdf);

let source, file, document;
beforeAll(async () => {
  source = await lastingVault();
  await source.vault.pair(ACCOUNT);
  await source.vault.setNever("https://never.test", true);
  await source.vault.cache(sampleQuery(), CACHED);
  file = await source.vault.exportFile(PASSPHRASE);
  document = JSON.parse(file);
});

/** A file that someone who knows its passphrase has filled with `payload`. */
async function fileHolding(payload) {
  return JSON.stringify(withPayload(document, await keyOf(document), payload));
}

describe("an export", () => {
  test("holds the accounts alone, and none in clear", async () => {
    expect(file).not.toMatch(new RegExp(`site-1|user-1|${ACCOUNT.hash}`));
    expect(payloadOf(document, await keyOf(document))).toEqual({
      accounts: [expect.objectContaining(ACCOUNT)],
      pending: [],
    });
  });

  test("has a key of its own", async () => {
    const second = JSON.parse(await source.vault.exportFile(PASSPHRASE));
    const all = [document, second, toDocument(source.disk.items.get("vault"))];
    const keys = await Promise.all(all.map(keyOf));
    expect(new Set(keys.map((key) => key.toString("hex"))).size).toBe(3);
  });

  test("cannot pass for a vault, as the header is authenticated", async () => {
    const { vault, disk } = memoryVault();
    disk.items.set("vault", toStored(document));
    await fails(vault.unlock(PASSPHRASE), "damaged");
    disk.items.set("vault", toStored(withChecksum({ ...document, format: "clipaha-vault" })));
    await fails(vault.unlock(PASSPHRASE), "wrong-passphrase");
  });
});

describe("an import", () => {
  test("brings the accounts to another vault, once", async () => {
    const { vault } = memoryVault();
    expect(await vault.importFile(file, PASSPHRASE)).toEqual({ ...NOTHING, added: 1 });
    expect(await vault.importFile(file, PASSPHRASE)).toEqual({ ...NOTHING, unchanged: 1 });
    expect((await vault.list()).accounts).toEqual((await source.vault.list()).accounts);
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });

  test("adds no pairing or setting, whatever the file holds", async () => {
    const { vault } = memoryVault();
    const settings = await vault.settings();
    const planted = await fileHolding({
      accounts: [{ ...ACCOUNT, savedAt: 0, usedAt: 0 }],
      pairings: [{ origin: "https://evil.test", id: "bank.test" }],
      never: ["https://bank.test"],
      settings: { autoLockMinutes: 0 },
    });
    await vault.importFile(planted, PASSPHRASE);
    expect(await vault.list()).toMatchObject({ pairings: [], never: [] });
    expect(await vault.settings()).toEqual(settings);
  });

  test("replaces only the accounts that the user was asked about", async () => {
    const { vault } = memoryVault();
    const theirs = [1, 2, 3].map((n) => ({ ...sampleAccount(n), savedAt: 0, usedAt: 0 }));
    const ours = [1, 2].map((n) => sampleAccount(n, { hash: "cd".repeat(32) }));
    const refs = ours.map(({ origin, id, text, username }) => ({ origin, id, text, username }));
    for (const account of ours) await vault.saveAccount(account);
    const other = await fileHolding({ accounts: theirs });

    expect(await vault.importFile(other, PASSPHRASE)).toEqual({
      ...NOTHING,
      added: 1,
      conflicts: refs,
    });
    expect(await vault.useAccount(ours[0])).toBe(ours[0].hash);
    expect(await vault.importFile(other, PASSPHRASE, [refs[0]])).toEqual({
      added: 0,
      replaced: 1,
      unchanged: 1,
      conflicts: [refs[1]],
    });
    expect(await vault.useAccount(ours[0])).toBe(theirs[0].hash);
    expect(await vault.useAccount(ours[1])).toBe(ours[1].hash);
  });

  test("takes 10,000 accounts, and refuses as a whole what would overfill the vault", async () => {
    const { vault, session } = memoryVault();
    const many = (from) =>
      fileHolding({
        accounts: Array.from({ length: 10_000 }, (_, n) => ({
          ...sampleAccount(from + n),
          savedAt: Date.now(),
          usedAt: Date.now(),
        })),
      });
    expect((await vault.importFile(await many(0), PASSPHRASE)).added).toBe(10_000);
    const before = session.items.get("vault");
    await fails(vault.importFile(await many(10_000), PASSPHRASE), "full");
    expect(session.items.get("vault")).toBe(before);
  });

  const reordered = (object) => Object.fromEntries(Object.entries(object).reverse());

  test.each([
    ["a byte order mark", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["blank lines around it", (text) => `\r\n \r\n${text}\r\n\r\n`],
    ["tabs and another order", (text) => JSON.stringify(reordered(JSON.parse(text)), null, "\t")],
    ["upper-case hex", (text) => text.replace(/"[0-9a-f]{32,}"/g, (hex) => hex.toUpperCase())],
  ])("reads a file saved again with %s", async (_, resave) => {
    const { vault } = memoryVault();
    await vault.importFile(resave(file), PASSPHRASE);
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });
});

describe("a bad file changes nothing and names the cause", () => {
  const utf16 = () => Buffer.from(`\ufeff${file}`, "utf16le");
  const edited = (changes) => JSON.stringify({ ...document, ...changes });
  const costing = (changes) =>
    JSON.stringify(withChecksum({ ...document, kdf: { ...document.kdf, ...changes } }));

  test.each([
    ["empty", "not-an-export", () => ""],
    ["another manager's", "not-an-export", () => '{"encrypted":false,"items":[]}'],
    ["CSV", "not-an-export", () => "url,username,password\r\n"],
    ["deeply nested", "not-an-export", () => "[".repeat(1e6)],
    ["UTF-16LE read as UTF-8", "not-an-export", () => utf16().toString()],
    ["UTF-16BE read as UTF-8", "not-an-export", () => utf16().swap16().toString()],
    ["cut short", "damaged", () => file.slice(0, -40)],
    ["with its data shortened", "damaged", () => edited({ data: document.data.slice(2) })],
    ["with data that is not hex", "damaged", () => edited({ data: "zz" })],
    ["with no data", "damaged", () => edited({ data: undefined })],
    ["from a later release", "newer-version", () => edited({ version: 2, data: { parts: [] } })],
    ["too large", "file-too-large", () => file.padEnd(LIMITS.fileBytes + 1)],
    ["asking for 4 GiB", "damaged", () => costing({ memoryKiB: 4 * 1024 * 1024 })],
    ["asking for a million passes", "damaged", () => costing({ passes: 1e6 })],
    ["asking for almost no memory", "damaged", () => costing({ memoryKiB: 2048 })],
    ["asking for other lanes", "damaged", () => costing({ lanes: 1 })],
  ])("%s: %s, before Argon2 runs", async (_, code, make) => {
    const { vault, session } = memoryVault({ argon2: () => Promise.reject(new Error("It ran.")) });
    await fails(vault.importFile(make(), PASSPHRASE), code);
    expect(session.items.size).toBe(0);
  });

  test("a wrong passphrase", async () => {
    const { vault, session } = memoryVault();
    await fails(vault.importFile(file, "wrong horse"), "wrong-passphrase");
    expect(session.items.size).toBe(0);
  });

  test("one bad account among good ones", async () => {
    const { vault, session } = memoryVault();
    const good = { ...ACCOUNT, savedAt: 0, usedAt: 0 };
    const mixed = await fileHolding({
      accounts: [good, { ...good, origin: "javascript:alert(1)" }],
    });
    await expect(vault.importFile(mixed, PASSPHRASE)).rejects.toMatchObject({
      code: "damaged",
      message: "Missing or invalid: accounts.1.origin.",
    });
    expect(session.items.size).toBe(0);
  });
});
