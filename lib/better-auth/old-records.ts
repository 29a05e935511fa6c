// Says whether any user has yet to move. Once none has, nobody is asked for a plaintext.
import type { AuthContext } from "better-auth";

/** Counting reads the whole table, so an answer serves for this long. */
const FRESH_MS = 60_000;

export class OldRecords {
  #exist = false;
  #staleAt = 0;

  async exist({ adapter }: AuthContext): Promise<boolean> {
    if (Date.now() >= this.#staleAt) {
      const model = "account";
      // Adapters have no "does not contain", so all records are compared with ours.
      const [all, ours] = await Promise.all([
        adapter.count({ model, where: [{ field: "password", operator: "ne", value: null }] }),
        adapter.count({
          model,
          where: [{ field: "password", operator: "contains", value: "clipaha" }],
        }),
      ]);
      this.#remember(all > ours);
    }
    return this.#exist;
  }

  added(): void {
    this.#remember(true);
  }

  #remember(exist: boolean): void {
    this.#exist = exist;
    this.#staleAt = Date.now() + FRESH_MS;
  }
}
