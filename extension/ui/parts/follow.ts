import { onNotice } from "../../messages/client.ts";

/**
 * Loads and shows a state now and after each change in the background. Loads never overlap, so an
 * old answer cannot replace a newer one. Returns a function that loads again.
 */
export function follow<State>(
  load: () => Promise<State>,
  show: (state: State) => void,
): () => void {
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

  onNotice(({ type }) => {
    if (type === "changed") void refresh();
  });
  void refresh();
  return () => void refresh();
}
