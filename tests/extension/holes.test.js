// Ways around the decision that once were open. Each goes through the whole background.
import { jest } from "@jest/globals";
import { IDLE_TIMEOUT_MS } from "../../extension/host/client.ts";
import { testBackground } from "../support/background.ts";
import { PASSPHRASE } from "../support/vault.ts";
import { scriptedHost } from "./scripted-host.js";

const ORIGIN = "https://a.test";
const DEVICE = `device:${"ab".repeat(16)}`;
const ANN = { id: "a.test", text: "standard", username: "ann", hash: "1".repeat(64) };
const ENTRY = { manager: "pass", key: "a" };
const PASSWORD = {
  ...{ kind: "password", username: "ann", password: "pw", previousLevels: ["medium", "low"] },
  ...{ pending: false, ticket: null },
};

let world;

const answering = (result) => scriptedHost(({ serial }) => ({ version: 2, serial, result }));

function begin(result = PASSWORD) {
  const scripted = answering(result);
  world = testBackground({ host: scripted.host });
  return scripted;
}
beforeEach(() => void begin());
afterEach(() => world.background.onScreenLock());

describe("a previous level below the accepted one", () => {
  const RAISED = { level: "high", previousLevels: ["low", "medium"] };

  test("is not hashed from a manager's password", async () => {
    const { sent } = begin({ ...PASSWORD, previousLevels: ["medium"] });
    const page = await world.visit(ORIGIN, RAISED);
    await world.choose({ type: "manager-sign-in", entry: ENTRY });
    expect(Object.keys(page.fills[0].previous)).toEqual(["medium"]);
    expect(sent[0].previousLevels).toEqual(["low", "medium"]);
  });

  test.each([
    { type: "private-sign-in", username: "ann", password: "pw" },
    { type: "manager-sign-in", entry: ENTRY },
  ])("is kept from a $type if an account tells of the accepted one", async (request) => {
    await world.vault.saveAccount({ ...ANN, origin: ORIGIN, level: "medium" });
    const page = await world.visit(ORIGIN, RAISED);
    await world.choose(request);
    expect(Object.keys(page.fills[0].previous)).toEqual(["medium"]);
  });
});

test.each(["a.test/x", DEVICE])("a host known over HTTPS is refused on HTTP as %s", async (id) => {
  await world.vault.saveAccount({ ...ANN, origin: ORIGIN, level: "low" });
  await world.visit("http://a.test", { id });
  expect((await world.choose({ type: "pair" })).error).toEqual({ code: "https-only" });
});

describe("a locked vault", () => {
  const TYPED = { type: "private-sign-in", username: "ann", password: "pw" };
  const FROM_ENTRY = { type: "manager-sign-in", entry: ENTRY };
  const NEW = { type: "new-password", username: "ann", newPassword: "new", generated: false };
  const RAISED = { level: "medium", previousLevels: ["low"] };
  const REGISTRATION = { fillable: false, newPassword: true };

  beforeEach(async () => {
    await world.vault.saveAccount({ ...ANN, origin: ORIGIN, level: "medium" });
    await world.vault.setPassphrase(PASSPHRASE);
    await world.vault.lock();
  });

  test.each([
    ["http://a.test", {}, { type: "pair" }],
    ["http://a.test", {}, TYPED],
    ["http://a.test", { id: DEVICE }, FROM_ENTRY],
    ["http://a.test", REGISTRATION, NEW],
    ["http://unknown.test", { id: "unknown.test" }, TYPED],
    [ORIGIN, RAISED, TYPED],
    [ORIGIN, RAISED, FROM_ENTRY],
    [ORIGIN, { level: "low" }, TYPED],
    [ORIGIN, { level: "low" }, FROM_ENTRY],
    [ORIGIN, { level: "low", ...REGISTRATION }, NEW],
  ])("lets no guard lapse at %s with %j: %j", async (origin, form, request) => {
    const page = await world.visit(origin, { level: "medium", ...form });
    expect((await world.state()).form.access).toEqual({ kind: "locked" });
    expect((await world.choose(request)).error).toEqual({ code: "locked" });
    expect([page.fills, world.engine.runs]).toEqual([[], []]);
  });

  test.each([
    [ORIGIN, { level: "medium" }, TYPED],
    [ORIGIN, { ...RAISED, ...REGISTRATION }, NEW],
    ["http://localhost:8000", { id: "localhost", level: "high" }, TYPED],
  ])("does not hold up %s with %j, which no guard concerns", async (origin, form, request) => {
    const page = await world.visit(origin, form);
    await world.choose(request);
    expect(page.fills).toHaveLength(1);
  });
});

describe.each([
  { type: "private-sign-in", username: "ann", password: "pw" },
  { type: "manager-sign-in", entry: ENTRY },
])("a $type that is under way", (request) => {
  test.each([
    ["the user locks", () => world.ui({ type: "lock" })],
    ["the screen locks", () => world.background.onScreenLock()],
    ["the vault is reset", () => world.ui({ type: "reset" })],
    ["the deadline passes before its alarm", () => world.clock.advance(16 * 60_000)],
  ])("releases nothing once %s", async (_, lock) => {
    await world.ui({ type: "set-passphrase", passphrase: PASSPHRASE });
    world.engine.milliseconds = 16 * 60_000;
    const page = await world.visit(ORIGIN);
    expect((await world.choose(request, lock)).ok).toBe(false);
    expect(page.fills).toEqual([]);
  });
});

test("a lock takes back a hash that waits in a form", async () => {
  const page = await world.visit(ORIGIN);
  await world.choose({ type: "private-sign-in", username: "ann", password: "pw" });
  await world.ui({ type: "lock" });
  expect(world.seen.forgotten).toEqual([page.form.document]);
});

test("an HTTPS page that declares a device's id does not shut the device out", async () => {
  await world.vault.saveAccount({ ...ANN, origin: "https://evil.test", id: DEVICE, level: "low" });
  await world.visit("http://10.0.0.1", { id: DEVICE });
  expect((await world.state()).form.access).toMatchObject({
    kind: "pairing",
    knownAt: ["https://evil.test"],
  });
});

test("listings do not keep the host, and with it Bitwarden, open", async () => {
  jest.useFakeTimers();
  const { host, ports } = answering({ entries: [], managers: [] });
  await host.unlock("bitwarden", "master");
  jest.advanceTimersByTime(IDLE_TIMEOUT_MS - 1);
  await Promise.all([host.list(ORIGIN), host.status()]);
  jest.advanceTimersByTime(1);
  jest.useRealTimers();
  expect(ports[0].open).toBe(false);
});
