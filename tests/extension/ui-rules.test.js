import { matching } from "../../extension/ui/parts/search.ts";
import { judge } from "../../extension/ui/popup/guard.ts";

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
