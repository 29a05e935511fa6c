import { onNotice } from "../../messages/client.ts";
import type { Change } from "../../messages/index.ts";

/**
 * Loads and shows a state now and after each of `changes`. Loads never overlap, so an old answer
 * cannot replace a newer one.
 */
export function follow<State>(
  changes: Change[],
  load: () => Promise<State>,
  show: (state: State) => void,
): void {
  let loading = false;
  let asked = 0;

  async function refresh(): Promise<void> {
    asked++;
    if (loading) return;
    loading = true;
    try {
      for (let answered = 0; answered < asked;) {
        answered = asked;
        show(await load());
      }
    } finally {
      loading = false;
    }
  }

  for (const change of changes) onNotice(change, () => void refresh());
  // A page in the back/forward cache hears nothing.
  addEventListener("pageshow", ({ persisted }) => void (persisted && refresh()));
  void refresh();
}
