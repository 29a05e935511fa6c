import { jest } from "@jest/globals";
import { matching } from "../../extension/ui/common/search.ts";
import { judge } from "../../extension/ui/popup/input-guard.ts";
import { generatePassword, RECIPES } from "../../extension/ui/popup/password-generator.ts";
import { firstFitting } from "../../extension/ui/popup/pattern.ts";
import { strengthOf } from "../../lib/password-strength.ts";

test.each([
  [{ type: "pointerdown" }, "prolong", "pass"],
  [{ type: "click" }, "drop", "pass"],
  [{ type: "paste" }, "drop", "pass"],
  [{ type: "keydown", key: "Enter" }, "prolong", "pass"],
  [{ type: "keydown", key: " " }, "prolong", "pass"],
  [{ type: "keyup", key: " " }, "drop", "pass"],
  [{ type: "keydown", key: "a" }, "prolong", "pass"],
  [{ type: "keydown", key: "🔑" }, "prolong", "pass"],
  [{ type: "keydown", key: "Tab" }, "drop", "pass"],
  [{ type: "keydown", key: "Enter", repeat: true }, "prolong", "drop"],
  [{ type: "keydown", key: " ", repeat: true }, "prolong", "drop"],
  [{ type: "keydown", key: "Backspace", repeat: true }, "drop", "pass"],
  [{ type: "keydown", key: "Escape" }, "pass", "pass"],
  [{ type: "keydown", key: "a", inField: true }, "pass", "pass"],
  [{ type: "keydown", key: "Tab", inField: true }, "pass", "pass"],
  [{ type: "keydown", key: "Enter", inField: true }, "prolong", "pass"],
  [{ type: "keydown", key: "Enter", repeat: true, inField: true }, "prolong", "drop"],
])("the popup's guard on %j: %s at first, %s later", (input, atFirst, later) => {
  expect([judge(input, true), judge(input, false)]).toEqual([atFirst, later]);
});

test.each([
  ["", ["Zoë a.test", "ann b.test", "a.*n c.test"]],
  ["  ZOE ", ["Zoë a.test"]],
  ["zoe\u0308", ["Zoë a.test"]],
  ["b.test ann", ["ann b.test"]],
  [".*", ["a.*n c.test"]],
  ["ann a.test", []],
])("searching for %j", (query, found) => {
  const items = ["Zoë a.test", "ann b.test", "a.*n c.test"];
  expect(matching(items, query, (item) => item.split(" "))).toEqual(found);
});

test.each([
  ["words", 77],
  ["characters", 116],
])("a generated password of %s holds %i bits", async (recipe, bits) => {
  const { symbols, count, separator } = RECIPES[recipe];
  expect(Math.floor(count * Math.log2(new Set(symbols).size))).toBe(bits);
  const parts = (await generatePassword(recipe)).split(separator);
  expect(parts.filter((part) => symbols.includes(part))).toHaveLength(count);
});

test("the generator draws again where a remainder would favour the first symbols", async () => {
  const draws = [2 ** 32 - 1, ...Array(6).fill(7775)];
  const random = jest.spyOn(crypto, "getRandomValues").mockImplementation(() => [draws.shift()]);
  const password = await generatePassword("words");
  random.mockRestore();
  expect(password).toBe(Array(6).fill(RECIPES.words.symbols.at(-1)).join("-"));
});

test.each([
  [1, "pw", 250],
  [249, "pw", 250],
  [251, "pw", 3000],
  [2999, "pw", 3000],
  [60_000, undefined, 3000],
])("a pattern that runs for %i ms gives %s at %i ms", async (milliseconds, found, at) => {
  jest.useFakeTimers({ now: 0 });
  const terminate = jest.fn();
  globalThis.Worker = class {
    terminate = terminate;
    postMessage = () => setTimeout(() => this.onmessage({ data: "pw" }), milliseconds);
  };
  const answer = firstFitting(["pw"], ".*").then((password) => [password, Date.now()]);
  await jest.runAllTimersAsync();
  jest.useRealTimers();
  delete globalThis.Worker;
  expect([await answer, terminate.mock.calls.length]).toEqual([[found, at], 1]);
});

test.each([
  ["P@ssw0rd2024", "weak"],
  ["qwertyuiopasdfgh", "weak"],
  ["a".repeat(4000), "weak"],
  ["Zbrodnik2024", "weak"],
  ["kdzbnior#7Q", "weak"],
  ["DiosEsFiel", "weak"],
  ["lagoon brisk tuba 41 moss", "strong"],
  ["ひまわり畑の青い自転車と風", "strong"],
])("password %# of zbrodnik at quorvex.test is rated", (password, strength) => {
  expect(strengthOf(password, ["zbrodnik", "quorvex.test"])).toBe(strength);
});
