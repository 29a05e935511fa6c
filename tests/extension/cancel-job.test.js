// A slow action on the vault either stops and changes nothing, or completes and says so.
import { testBackground } from "../support/background.ts";
import { until } from "../support/processes.ts";
import { memoryVault, PASSPHRASE, quickKdf, sampleAccount } from "../support/vault.ts";

const ACCOUNT = sampleAccount(1);
const other = memoryVault().vault;
await other.saveAccount({ ...ACCOUNT, hash: "2".repeat(64) });
const file = await other.exportFile(PASSPHRASE);

const withPassphrase = ({ vault }) => vault.setPassphrase(PASSPHRASE);
const locked = (world) => withPassphrase(world).then(() => world.vault.lock());

describe.each([
  ["set-passphrase", { passphrase: PASSPHRASE }, () => undefined, 1],
  ["change-passphrase", { current: PASSPHRASE, next: "another phrase" }, withPassphrase, 1],
  ["change-passphrase", { current: PASSPHRASE, next: "another phrase" }, withPassphrase, 2],
  ["unlock", { passphrase: PASSPHRASE }, locked, 1],
  ["export", { passphrase: PASSPHRASE }, () => undefined, 1],
  ["import", { file, passphrase: PASSPHRASE, replace: [ACCOUNT] }, () => undefined, 1],
])("%s (%#)", (type, fields, prepare, nthDerivation) => {
  test.each(["stops", "finishes anyway"])("changes nothing if Argon2 %s", async (engine) => {
    let derivations = -Infinity;
    async function argon2(params, signal) {
      if (++derivations === nthDerivation) {
        await new Promise((resolve) => signal.addEventListener("abort", resolve));
        if (engine === "stops") throw new Error("Cancelled.");
      }
      return quickKdf(params);
    }
    const world = testBackground({ argon2 });
    await world.vault.saveAccount(ACCOUNT);
    await prepare(world);
    const stored = () => structuredClone([world.disk.items, world.session.items.get("vault")]);
    const before = stored();

    derivations = 0;
    const outcome = world.ui({ type, ...fields, job: "slow" });
    await until(() => derivations === nthDerivation);
    await world.ui({ type: "cancel-job", job: "slow" });
    expect(await outcome).toEqual({ ok: false, error: { code: "aborted" } });
    expect(stored()).toEqual(before);
  });
});

test("a cancel that comes during the write is too late, and the answer says that it is done", async () => {
  const world = testBackground();
  const { set } = world.disk;
  world.disk.set = (items) => {
    void world.ui({ type: "cancel-job", job: "slow" });
    return set(items);
  };
  const outcome = await world.ui({ type: "set-passphrase", passphrase: PASSPHRASE, job: "slow" });
  expect([outcome.ok, (await world.vault.status()).state]).toEqual([true, "open"]);
});
