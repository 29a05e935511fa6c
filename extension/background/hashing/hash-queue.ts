import { aborted } from "../failure.ts";

/** Whose request it is: a tab's, or the user's own. */
export type Owner = number | "user";

/** Runs `turn` when nothing else runs. Rejects with `aborted` as soon as `signal` fires. */
export type Queue = <Result>(
  owner: Owner,
  signal: AbortSignal,
  turn: () => Promise<Result>,
) => Promise<Result>;

/**
 * The engine has a queue of its own, but a cache hit never reaches the engine, and a page could
 * tell it by its overtaking a miss. Owners take turns, so that no tab can starve the others.
 */
export function createQueue(): Queue {
  /** In the order in which their owners are served. */
  const lines = new Map<Owner, (() => Promise<unknown>)[]>();

  async function serve(): Promise<void> {
    // A map's iterator also visits what is added meanwhile.
    for (const [owner, line] of lines) {
      await line.shift()?.();
      lines.delete(owner);
      if (line.length > 0) lines.set(owner, line);
    }
  }

  return (owner, signal, turn) =>
    new Promise((resolve, reject) => {
      if (signal.aborted) throw aborted();
      const line = lines.get(owner) ?? [];
      // A cancelled turn ends at once, however long the engine takes to stop.
      let end: (() => void) | undefined;
      const take = () =>
        new Promise<void>((ended) => {
          end = ended;
          void turn().then(resolve, reject).then(ended);
        });
      signal.addEventListener("abort", () => {
        reject(aborted());
        if (end) end();
        else line.splice(line.indexOf(take), 1);
      });

      const idle = lines.size === 0;
      line.push(take);
      lines.set(owner, line);
      if (idle) void serve();
    });
}
