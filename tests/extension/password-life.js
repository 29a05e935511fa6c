// One user at one site, through the whole background, with the vault and a manager in memory.
import { quickHash, testBackground } from "../support/background.ts";
import { memoryManager } from "./memory-manager.js";

export const ORIGIN = "https://a.test";
export const ANN = {
  origin: ORIGIN,
  id: "a.test",
  text: "standard",
  level: "low",
  username: "ann",
};
export const REGISTRATION = { fillable: false, newPassword: true };
export const CHANGE = { newPassword: true, username: "ann", fixedUsername: true };

export function passwordLife() {
  const manager = memoryManager();
  const world = testBackground({ host: manager.host });
  const passwords = new Map();
  world.engine.milliseconds = 0;

  function hashOf(password, username = "ann") {
    const hash = quickHash({ ...ANN, username, password });
    passwords.set(hash, password);
    return hash;
  }

  /** Loads a form and makes a choice for it in the popup. `send` then submits what was filled in. */
  async function fill(form, request) {
    await world.clock.advance(1000);
    const page = await world.visit(form.origin ?? ORIGIN, form);
    const { target } = (await world.state(form.tabId)).form;
    let outcome;
    void world.ui({ target, ...request }).then((value) => (outcome = value));
    // The clock stands still meanwhile, so that a slow machine lets nothing expire.
    while (!outcome) await world.clock.advance(0);
    function send(more) {
      const [{ username, spelling, hash, newHash, aliases }] = page.fills;
      const flags = { newPassword: newHash && true, fixedUsername: form.fixedUsername };
      return page.submit(newHash ?? hash, { username, spelling, aliases, ...flags, ...more });
    }
    return { ...page, outcome, send };
  }

  const question = async (tabId) => (await world.state(tabId)).lastLogin;

  return {
    ...{ world, manager, hashOf, fill, question },
    saveAccount: (password, more) =>
      world.vault.saveAccount({ ...ANN, hash: hashOf(password, more?.username), ...more }),

    /** Makes a password in the popup. It goes to the vault unless `request` says otherwise. */
    make(newPassword, form = REGISTRATION, request = {}) {
      hashOf(newPassword);
      const fields = { username: "ann", newPassword, generated: false, saveIn: "vault" };
      return fill(form, { type: "new-password", ...fields, ...request });
    },

    async answer(answer, tabId = 1) {
      return world.ui({ type: "answer-save", tabId, key: (await question(tabId)).key, answer });
    },

    /** The vault's passwords, written as a manager's are. An outdated one ends in `!`. */
    async saved() {
      const described = [];
      for (const account of (await world.vault.list()).accounts) {
        const password = passwords.get(await world.vault.useAccount(account, { mark: false }));
        described.push(password + (account.pending ? "?" : "") + (account.outdated ? "!" : ""));
      }
      return described;
    },
  };
}
