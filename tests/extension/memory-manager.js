// A password manager in memory, behind the interface of the host's client, as docs/host.md has it.
import { HostError } from "../../extension/host/index.ts";

export function memoryManager() {
  let made = 0;
  const tickets = new Map();
  const manager = {
    /** By key. A pending entry has `pending`, and `beside` if there is a real one. */
    entries: new Map(),
    /** Called before each write. It may throw, or take its time. */
    beforeWrite: () => undefined,
    add(username, password, more) {
      const key = `entry ${++made}`;
      manager.entries.set(key, { key, username, password, ...more });
      return key;
    },
    /** Such as `["old", "new?"]`, in which the question mark stands for a pending entry. */
    passwords: () => all().map(({ password, pending }) => password + (pending ? "?" : "")),
    killHost: () => tickets.clear(),
  };

  const all = () => [...manager.entries.values()];
  const realOf = (entry) => manager.entries.get(entry.beside) ?? entry;
  const accountOf = (entry) =>
    all().filter((other) => realOf(other) === realOf(entry) || other.username === entry.username);

  function read(key) {
    if (!manager.entries.has(key)) throw new HostError("not-found", "The entry is gone.");
    return manager.entries.get(key);
  }

  async function confirm(key, { withdraw } = {}) {
    await manager.beforeWrite();
    const entry = read(key);
    const { username, password } = entry;
    const [real, account] = [realOf(entry), accountOf(entry)];
    Object.assign(real, { username, password, pending: undefined });
    for (const other of account.filter(({ pending }) => pending)) {
      if (other === entry || (withdraw && other.password !== password))
        manager.entries.delete(other.key);
    }
    return null;
  }

  manager.host = {
    close: manager.killHost,
    list: async () => ({
      entries: all().map(({ key, username }) => ({ manager: "pass", key, username })),
      managers: [],
    }),
    async signIn({ entry, id, text, level, hashAs, aliases = [] }, hashPassword) {
      const { username: spelling, password, pending = false } = read(entry.key);
      const username = spelling.toLowerCase();
      const under = (name) => hashPassword({ id, text, level, username: name, password });
      const hash = await under(hashAs ?? username);
      const hashes = [];
      for (const alias of aliases) hashes.push({ username: alias, hash: await under(alias) });
      const ticket = `ticket ${++made}`;
      tickets.set(ticket, entry.key);
      const names = { username, spelling, aliases: hashes };
      return { kind: "hash", ...names, hash, previous: {}, pending, receipt: { ticket, hash } };
    },
    async accepted({ ticket }, options) {
      return confirm(tickets.get(ticket), options);
    },
    async save({ key, username, password }) {
      await manager.beforeWrite();
      const real = key && realOf(read(key));
      const name = real ? real.username : username;
      const same = accountOf(real || { username }).find((each) => each.password === password);
      const beside = real && !real.pending ? real.key : undefined;
      const saved = same?.key ?? manager.add(name, password, { pending: true, beside });
      return {
        kind: "saved",
        key: saved,
        username: name.toLowerCase(),
        ticket: null,
        existed: !!same,
      };
    },
    async settle({ key }, accepted, options) {
      if (accepted) return confirm(key, options);
      await manager.beforeWrite();
      if (manager.entries.get(key)?.pending) manager.entries.delete(key);
      return null;
    },
    async rename({ key, username }) {
      manager.add(username, read(key).password, { pending: true, beside: key });
    },
  };
  return manager;
}
