// The extension's side of the native host, against a scripted port.
import { jest } from "@jest/globals";
import { IDLE_TIMEOUT_MS, REPLY_TIMEOUT_MS } from "../../extension/host/client.ts";
import { createHost } from "../../extension/host/index.ts";
import { testBackground } from "../support/background.ts";
import { scriptedHost } from "./scripted-host.js";

const HASH = "5a".repeat(32);
const TICKET = "7".repeat(32);
const REQUEST = {
  entry: { manager: "pass", key: "a.test/ann" },
  origin: "https://a.test",
  id: "a.test",
  text: "standard",
  level: "medium",
};
const NOTHING = { entries: [], managers: [] };

const never = () => Promise.reject(new Error("Nothing should be hashed."));
const answering = (result) =>
  scriptedHost(({ serial }) => ({
    ...{ version: 2, serial },
    result: { pending: false, previousLevels: [], warning: null, ...result },
  }));

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

describe("signing in", () => {
  test("a stored hash is passed on with the canonical username", async () => {
    const { host } = answering({ kind: "hash", username: " Ann", hash: HASH, ticket: null });
    expect(await host.signIn({ ...REQUEST, previousLevels: ["low"] }, never)).toEqual({
      kind: "hash",
      username: "ann",
      spelling: " Ann",
      pending: false,
      hash: HASH,
      previous: {},
      aliases: [],
      receipt: null,
    });
  });

  test("a password is hashed at each level, and is in no result", async () => {
    const password = "zoe\u0308";
    const { host, sent } = answering({
      kind: "password",
      username: "Ann",
      password,
      previousLevels: ["low"],
      ticket: TICKET,
    });
    const hash = jest.fn(async ({ level }) => `hash at ${level}`);
    const result = await host.signIn({ ...REQUEST, previousLevels: ["low"] }, hash);
    expect(result).toEqual({
      kind: "hash",
      username: "ann",
      spelling: "Ann",
      pending: false,
      aliases: [],
      hash: "hash at medium",
      previous: { low: "hash at low" },
      receipt: { ticket: TICKET, hash: "hash at medium" },
    });
    const input = { id: "a.test", username: "ann", password: "zo\u00eb", text: "standard" };
    expect(hash.mock.calls).toEqual(["medium", "low"].map((level) => [{ ...input, level }]));

    expect(sent.map(({ action }) => action)).toEqual(["get"]);
    await host.accepted(result.receipt);
    expect(sent[1]).toMatchObject({ action: "store", ...result.receipt, withdraw: false });
  });

  test("other names get hashes of their own, none of which goes into the record", async () => {
    const answer = { kind: "password", username: "Ann", password: "pw", ticket: TICKET };
    const { host, sent } = answering(answer);
    const hash = async ({ username }) => `hash for ${username}`;
    const request = { ...REQUEST, hashAs: "ann@a.test", aliases: ["anna"] };
    expect(await host.signIn(request, hash)).toMatchObject({
      username: "ann",
      hash: "hash for ann@a.test",
      aliases: [{ username: "anna", hash: "hash for anna" }],
      receipt: { ticket: TICKET, hash: null },
    });
    const { receipt } = await host.signIn({ ...REQUEST, aliases: ["anna"] }, hash);
    expect(receipt.hash).toBe("hash for ann");
    await host.signIn(REQUEST, hash);
    expect(sent.map(({ otherNames }) => otherNames)).toEqual([true, true, false]);
  });

  test("a password that comes without the host's word on previous levels is not hashed", async () => {
    const answer = { kind: "password", username: "ann", password: "pw", ticket: null };
    const { host } = answering({ ...answer, previousLevels: undefined });
    const signIn = host.signIn({ ...REQUEST, previousLevels: ["low"] }, never);
    await expect(signIn).rejects.toMatchObject({ code: "bad-frame" });
  });

  test.each([{ kind: "confirm", reason: "other-id", username: "Ann" }, { kind: "reprompt" }])(
    "the question $kind carries nothing else to the popup",
    async (question) => {
      const { host } = answering({ ...question, password: "secret" });
      expect(await host.signIn(REQUEST, never)).toEqual(question);
    },
  );

  test("a name that the scheme refuses is the entry's fault", async () => {
    const { host } = answering({
      kind: "password",
      username: "a\u0007b",
      password: "x",
      ticket: null,
    });
    await expect(host.signIn(REQUEST, never)).rejects.toMatchObject({
      code: "bad-entry",
      message: expect.stringContaining("control character"),
    });
  });

  test("a malformed hash is refused", async () => {
    const { host } = answering({ kind: "hash", username: "ann", hash: "5a", ticket: null });
    await expect(host.signIn(REQUEST, never)).rejects.toMatchObject({ code: "bad-frame" });
  });
});

describe("one manager's listing", () => {
  const entry = (manager) => ({ manager, key: "a", title: "A", username: "ann", pending: null });

  test("does not wait for another's dialog", async () => {
    const { host, ports } = scriptedHost(({ serial, managers }) => {
      if (managers?.[0] === "keepassxc") return { version: 2, serial: 0, result: {} };
      const result = { entries: managers.map(entry), managers: [] };
      return { version: 2, serial, result };
    });
    void host.list("https://a.test", "keepassxc");
    expect((await host.list("https://a.test", "pass")).entries).toEqual([entry("pass")]);
    expect(ports).toHaveLength(1);
  });

  test("names a host that is missing", async () => {
    const { host, ports } = scriptedHost();
    const listing = host.list("https://a.test", "pass");
    ports[0].end("Specified native messaging host not found.");
    expect(await listing).toMatchObject({ entries: [], problem: { code: "no-host" } });
  });
});

test("checking again asks a new host", async () => {
  const { host, ports } = answering({ version: "1", writeBack: true, managers: [] });
  const world = testBackground({ host });
  for (const restart of [false, false, true]) await world.ui({ type: "host-status", restart });
  expect(ports.map(({ open }) => open)).toEqual([false, true]);
});

describe("the connection", () => {
  test("replies find their requests in any order, over one port", async () => {
    const { host, ports } = scriptedHost();
    const calls = Promise.allSettled([host.unlock("keepassxc"), host.setWriteBack(false)]);
    ports[0].reply({ version: 2, serial: 2, result: {} });
    ports[0].reply({ version: 2, serial: 1, error: { code: "denied", message: "Declined." } });
    expect(await calls).toMatchObject([{ reason: { code: "denied" } }, { status: "fulfilled" }]);
    expect(ports).toHaveLength(1);
  });

  test.each([
    [{ version: 3, serial: "any" }, "version", "Update the extension"],
    [
      { version: 2, serial: null, error: { code: "too-large", message: "Big." } },
      "too-large",
      "Big",
    ],
    [{ version: 1, serial: 1, result: {} }, "version", "Update clipaha-host"],
    ["a banner", "bad-frame", "doctor"],
  ])("%j is %s", async (reply, code, advice) => {
    const { problem } = await scriptedHost(() => reply).host.status();
    expect(problem).toEqual({ code, message: expect.stringContaining(advice) });
  });

  test.each([
    ["Specified native messaging host not found.", "no-host"],
    ["No such native application org.clipaha.host", "no-host"],
    ["Access to the specified native messaging host is forbidden.", "forbidden"],
    ["Native host has exited.", "host-failed"],
  ])("%s is %s, and the next call starts afresh", async (reason, code) => {
    const { host, ports } = scriptedHost();
    const calls = Promise.all([host.status(), host.list("https://a.test")]);
    ports[0].end(reason);
    expect(await calls).toMatchObject([{ connected: false, problem: { code } }, NOTHING]);
    const again = host.unlock("pass");
    ports[0].end(reason);
    ports[1].reply({ version: 2, serial: 3, result: {} });
    await again;
  });

  test("without the permission there is nothing to list", async () => {
    const connect = () => globalThis.missing.connectNative();
    const host = createHost({ connect, lastError() {} });
    expect(await host.list("https://a.test")).toMatchObject(NOTHING);
  });

  test("a silent host is given up on and ended", async () => {
    const { host, ports } = scriptedHost();
    const status = host.status();
    jest.advanceTimersByTime(REPLY_TIMEOUT_MS);
    expect(await status).toMatchObject({ problem: { code: "timeout" } });
    expect(ports[0].open).toBe(false);
  });

  test("an unused host is ended, which locks Bitwarden", async () => {
    const { host, ports } = answering({});
    for (let use = 0; use < 2; use++) {
      await host.unlock("bitwarden", "master");
      jest.advanceTimersByTime(IDLE_TIMEOUT_MS - 1);
    }
    expect(ports.map(({ open }) => open)).toEqual([true]);
    jest.advanceTimersByTime(1);
    expect(ports[0].open).toBe(false);
  });
});
