import { setImmediate as settle } from "node:timers/promises";
import { jest } from "@jest/globals";
import { createNotices } from "../../extension/background/browser/notices.ts";

const NOBODY = "Could not establish connection. Receiving end does not exist.";

test.each([
  ["nobody received the last", NOBODY, "never", 1],
  ["a page has opened since", NOBODY, "afterwards", 2],
  ["a page opened while the last was on its way", NOBODY, "meanwhile", 2],
  ["the last failed for another reason", "The message port closed.", "never", 2],
])("when %s, two notices make the right number of messages", async (_, fault, opens, messages) => {
  const broadcast = jest.fn(() => Promise.reject(new Error(fault)));
  const { notify, notePage } = createNotices(broadcast);
  notify({ type: "vault-changed" });
  if (opens === "meanwhile") notePage();
  await settle();
  if (opens === "afterwards") notePage();
  notify({ type: "tab-changed" });
  expect(broadcast).toHaveBeenCalledTimes(messages);
});
