// No password that was typed or generated for a tab outlasts that tab, a lock or a reset.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

test("the heap holds a password only while its tab needs it", () => {
  // In a process of its own, because a snapshot of Jest's heap takes many seconds.
  const probe = fileURLToPath(new URL("tab-memory-probe.js", import.meta.url));
  const output = execFileSync(process.execPath, ["--import", "tsx", probe], { encoding: "utf8" });
  expect(JSON.parse(output)).toEqual(["manager's question, still open", "draft, still open"]);
});
