import fc from "fast-check";
import { VaultError } from "../../extension/vault/index.ts";
import {
  dataKeyOf,
  toDocument,
  toStored,
  withChecksum,
  withPayload,
} from "../support/vault-format.ts";
import {
  lastingVault,
  memoryVault,
  PASSPHRASE,
  quickKdf,
  sampleAccount,
} from "../support/vault.ts";

const ACCOUNT = sampleAccount(1);
const source = await lastingVault();
const file = await source.vault.exportFile(PASSPHRASE);
const stored = source.disk.items.get("vault");

const check = (...parts) => fc.assert(fc.asyncProperty(...parts));
const anything = fc.anything({ withTypedArray: true, withBigInt: true, withNullPrototype: true });

/** `text` with a stretch replaced by a few other characters. */
const spliced = (text) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(40), fc.string({ unit: "binary", maxLength: 3 }))
    .map(([at, length, other]) => text.slice(0, at) + other + text.slice(at + length));

/** `object` with one field replaced by one of `values`. */
const withField = (object, values) =>
  fc
    .tuple(fc.constantFrom(...Object.keys(object), "__proto__"), values)
    .map(([name, value]) => ({ ...object, [name]: value }));

/** An envelope with a field of any kind, or with its hex or cost changed and the checksum mended. */
function forged(document) {
  const digit = fc.tuple(fc.constantFrom("data", "wrappedKey"), fc.nat(), fc.nat(15));
  const redigited = digit.map(([name, at, value]) => {
    const digits = [...document[name]];
    digits[at % digits.length] = value.toString(16);
    return { ...document, [name]: digits.join("") };
  });
  const cut = fc.nat(40).map((bytes) => ({ ...document, data: document.data.slice(0, 2 * bytes) }));
  const costed = withField(document.kdf, fc.oneof(fc.integer(), fc.nat(8), fc.string())).map(
    (kdf) => ({ ...document, kdf }),
  );
  return fc.oneof(redigited, cut, costed).map(withChecksum);
}

/** Resolves with the code that `promise` rejects with, which must be a `VaultError`'s. */
const codeOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => {
      expect(error).toBeInstanceOf(VaultError);
      return error.code;
    },
  );

test("any file is imported exactly or refused by name with nothing changed", () => {
  const document = JSON.parse(file);
  const documents = fc.oneof(withField(document, fc.jsonValue()), forged(document));
  const files = fc.oneof(
    fc.string(),
    fc.json(),
    spliced(file),
    documents.map((each) => JSON.stringify(each)),
  );
  return check(files, async (text) => {
    const { vault, session } = memoryVault();
    if (await codeOf(vault.importFile(text, PASSPHRASE))) expect(session.items.size).toBe(0);
    else expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });
});

test("no payload in a well-formed file can spoil the vault or its next export", async () => {
  const document = JSON.parse(file);
  const key = await dataKeyOf(document, PASSPHRASE, quickKdf);
  const accounts = fc.array(withField({ ...ACCOUNT, savedAt: 0, usedAt: 0 }, fc.jsonValue()), {
    maxLength: 2,
  });
  await check(fc.oneof(fc.jsonValue(), fc.record({ accounts })), async (payload) => {
    const { vault, restartBackground } = await lastingVault();
    await codeOf(vault.importFile(JSON.stringify(withPayload(document, key, payload)), PASSPHRASE));
    const later = restartBackground();
    expect(await later.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
    await memoryVault().vault.importFile(await later.exportFile(PASSPHRASE), PASSPHRASE);
  });
});

test("any stored record opens exactly or is refused by name and left as it was", () => {
  const records = fc.oneof(
    anything.filter((record) => record !== undefined),
    withField(stored, anything),
    forged(toDocument(stored)).map(toStored),
  );
  return check(records, anything, async (record, settings) => {
    const { vault, disk } = memoryVault();
    disk.items.set("vault", record).set("settings", settings);
    expect(["locked", "unreadable"]).toContain((await vault.status()).state);
    if (await codeOf(vault.unlock(PASSPHRASE))) {
      expect(await codeOf(vault.saveAccount(sampleAccount(2)))).toBeDefined();
      expect(disk.items.get("vault")).toBe(record);
    } else {
      expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
    }
  });
});

test("any username and passphrase survive a restart and an export", () => {
  const codeUnit = fc.nat(0xffff).map((unit) => String.fromCharCode(unit));
  const username = fc.string({ unit: codeUnit, minLength: 1 });
  return check(username, fc.string({ unit: "grapheme" }), async (name, ending) => {
    const account = sampleAccount(1, { username: name });
    const passphrase = PASSPHRASE + ending;
    const { vault, restartBrowser } = memoryVault();
    await vault.saveAccount(account);
    await vault.setPassphrase(passphrase);
    const [later, other] = [restartBrowser(), memoryVault().vault];
    await later.unlock(passphrase.normalize("NFD"));
    await other.importFile(await later.exportFile(passphrase), passphrase);
    expect(await other.useAccount(account)).toBe(account.hash);
  });
});

test("calls in any overlap keep exactly the saves that reported success", () => {
  const CALLS = {
    save: (vault, n) => vault.saveAccount(sampleAccount(n)),
    lock: (vault) => vault.lock(),
    unlock: (vault) => vault.unlock(PASSPHRASE),
    set: (vault) => vault.setPassphrase(PASSPHRASE),
    change: (vault) => vault.changePassphrase(PASSPHRASE, PASSPHRASE),
    touch: (vault) => vault.touch(),
  };
  const names = fc.constantFrom("save", "save", ...Object.keys(CALLS));
  const batches = fc.array(fc.array(names, { maxLength: 6 }), { maxLength: 5 });
  return check(batches, async (rounds) => {
    const { restartBackground } = memoryVault();
    const saved = [];
    let count = 0;
    for (const round of rounds) {
      const vault = restartBackground();
      const calls = round.map(async (name) => {
        const n = count++;
        const code = await codeOf(CALLS[name](vault, n));
        if (name === "save" && !code) saved.push(sampleAccount(n).id);
      });
      await Promise.all(calls);
    }
    const vault = restartBackground();
    if ((await vault.status()).state === "locked") await vault.unlock(PASSPHRASE);
    expect((await vault.list()).accounts.map(({ id }) => id).sort()).toEqual(saved.sort());
  });
});
