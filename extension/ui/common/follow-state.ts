import pLimit from "p-limit";
import { onNotice } from "../../messages/client.ts";
import type { Change, Failure, OptionsState, Outcome } from "../../messages/index.ts";

export interface Followed<State> {
  /** The last state that was loaded. */
  state?: State;
  /** Why the latest load failed, if it did. */
  loadFailure?: Failure;
}

/**
 * Loads and shows the background's state now and after each of `changes`. Loads never overlap, so
 * an old answer cannot replace a newer one.
 */
export function followState<State extends Pick<OptionsState, "vault">>(
  changes: Change[],
  load: () => Promise<Outcome<State>>,
  show: (followed: Followed<State>) => void,
): void {
  let state: State | undefined;
  let lockTimer: ReturnType<typeof setTimeout> | undefined;
  const oneAtATime = pLimit(1);

  async function loadAndShow(): Promise<void> {
    const outcome = await load();
    if (outcome.ok) {
      state = outcome.value;
      refreshAtLock(state);
    }
    show({ state, loadFailure: outcome.ok ? undefined : outcome.error });
  }

  /** Queues a load, unless one is waiting already: that one will see this change too. */
  function refresh(): void {
    if (oneAtATime.pendingCount === 0) void oneAtATime(loadAndShow);
  }

  /**
   * Reloads when the vault is due to lock: the background may be stopped, and its alarm be late.
   */
  function refreshAtLock({ vault }: State): void {
    clearTimeout(lockTimer);
    if (vault.state !== "open" || vault.locksAt === null) return;
    lockTimer = setTimeout(refresh, vault.locksAt - Date.now());
  }

  for (const change of changes) onNotice(change, refresh);
  // A page in the back/forward cache hears nothing.
  addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  refresh();
}
