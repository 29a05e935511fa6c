// Gives the background a password in each way, ends it in each way, and prints the cases whose
// password a snapshot of the heap still holds.
import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { getHeapSnapshot } from "node:v8";
import { testBackground } from "../support/background.ts";

const ORIGIN = "https://a.test";

const ENDINGS = {
  "still open": () => undefined,
  "closed tab": (world) => world.background.onTabClosed(1),
  lock: (world) => world.ui({ type: "lock" }),
  reset: (world) => world.ui({ type: "reset" }),
};

const USES = {
  async "early hash"(world, password) {
    (await world.visit(ORIGIN)).hash({ password, early: true });
    await world.clock.advance(5000);
  },
  async "manager's question"(world, newPassword) {
    await world.visit(ORIGIN, { fillable: false, newPassword: true });
    const request = { type: "new-password", username: "ann", newPassword, generated: true };
    await world.choose({ ...request, saveIn: { manager: "pass", key: "a" } });
  },
  async draft(world, password) {
    await world.visit(ORIGIN);
    await world.choose({ type: "keep-draft", draft: { username: "", password, recipe: "words" } });
  },
};

/** The secret is returned as bytes, whose contents are no part of a snapshot. */
async function afterUse(use, ending) {
  const world = testBackground({ host: { save: async () => ({ kind: "reprompt" }) } });
  const secret = Buffer.from(randomBytes(16).toString("hex"));
  await use(world, secret.toString());
  await ending(world);
  await world.clock.advance(100);
  world.engine.runs.length = 0;
  return { world, secret };
}

const cases = {};
for (const [used, use] of Object.entries(USES)) {
  for (const [ended, ending] of Object.entries(ENDINGS)) {
    cases[`${used}, ${ended}`] = await afterUse(use, ending);
  }
}
const heap = await buffer(getHeapSnapshot());
console.log(JSON.stringify(Object.keys(cases).filter((name) => heap.includes(cases[name].secret))));
