import { jest } from "@jest/globals";
import { reportAtLoad } from "../../lib/form/result.ts";

afterEach(() => {
  jest.restoreAllMocks();
  delete globalThis.document;
});

test.each([
  ["navigate", "accepted", true],
  ["navigate", "rejected", false],
  ["reload", "accepted", true],
  ["reload", "rejected", undefined],
  ["back_forward", "accepted", undefined],
  ["back_forward", "rejected", undefined],
])("a page that comes by %s and says %s reports %s", (type, content, expected) => {
  jest.spyOn(performance, "getEntriesByType").mockReturnValue([{ type }]);
  globalThis.document = Object.create({ querySelectorAll: () => [{ content, dataset: {} }] });
  expect(reportAtLoad()?.accepted).toBe(expected);
});
