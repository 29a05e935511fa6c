import fc from "fast-check";
import { HOST_ERROR_CODES } from "../../extension/host/index.ts";
import { scriptedHost } from "./scripted-host.js";

const HASH = "5a".repeat(32);
const REQUEST = { entry: { manager: "pass", key: "a" }, id: "a", text: "standard", level: "low" };

const mostly = (...usual) =>
  fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 6 }, fc.jsonValue(), fc.string());
const result = fc.record({
  kind: mostly("confirm", "reprompt", "hash", "password"),
  reason: mostly("first-use"),
  username: mostly("ann", "", "\ud800"),
  password: mostly("the secret"),
  hash: mostly(HASH, HASH.toUpperCase()),
  previousLevels: mostly([]),
  pending: mostly(false),
  ticket: mostly(null),
});
const reply = fc.oneof(
  fc.record({ version: mostly(2), serial: fc.constantFrom(1, 1, null), result }),
  fc.record({ version: mostly(2), serial: fc.constant(1), error: fc.jsonValue() }),
  fc.jsonValue(),
);

test("any reply gives a question, a well-formed hash or a named error, never a password", () =>
  fc.assert(
    fc.asyncProperty(reply, async (message) => {
      const { host } = scriptedHost(() => message);
      const outcome = await host.signIn(REQUEST, async () => HASH).catch((error) => error);
      host.close();
      if (outcome instanceof Error) expect(HOST_ERROR_CODES).toContain(outcome.code);
      else if (outcome.kind === "hash") expect(outcome.hash).toBe(HASH);
      expect(JSON.stringify([outcome, outcome.message])).not.toContain("the secret");
    }),
  ));
