// The work that is done while the user types: starting the workers, touching the memory, loading
// the policy, and in a pause the hash itself. None of it shows until the form is submitted.
import { DEFAULT_LEVEL, isLevel } from "../scheme/index.ts";
import { matches, NEW_PASSWORD, passwordControls } from "./controls.ts";
import { unclobbered } from "./dom.ts";
import { planHashes, type TypedHasher, typedInputs } from "./hashes.ts";
import { readMarkup } from "./markup.ts";
import type { Provider } from "./provider.ts";

/** Longer than most gaps between two keys, and short beside a hash. */
export const PAUSE_MS = 250;
/** How long the memory is kept after the last key press. */
const IDLE_MS = 30_000;

export interface EarlyWork {
  /** Whether a pause in typing starts the hash. */
  hashes: boolean;
  /** The username or a password has changed: by the user's hand, or else by a script or a manager. */
  edited(byUser: boolean): void;
  /** The form is being submitted or reset, so no hash is to start. */
  stopWaiting(): void;
  releaseMemory: () => void;
}

export function createEarlyWork(
  form: HTMLFormElement,
  provider: Provider,
  hasher: TypedHasher,
): EarlyWork {
  let warm: AbortController | undefined;
  let idle: ReturnType<typeof setTimeout> | undefined;
  let pause: ReturnType<typeof setTimeout> | undefined;

  function releaseMemory() {
    warm?.abort();
    warm = undefined;
  }

  function warmUp() {
    clearTimeout(idle);
    idle = setTimeout(releaseMemory, IDLE_MS);
    const { clipahaLevel: level = DEFAULT_LEVEL, clipahaFormat } = unclobbered(form).dataset;
    if (warm || !isLevel(level)) return;
    warm = new AbortController();
    addEventListener("pagehide", releaseMemory, { signal: warm.signal });
    provider.warm(form, level, warm.signal);
    if (clipahaFormat && passwordControls(form).some((each) => matches(each, NEW_PASSWORD))) {
      // If it does not load, submitting the form will say so.
      provider.loadStrength().catch(() => undefined);
    }
  }

  async function hashEarly() {
    const plan = planHashes(readMarkup(form));
    if (typedInputs(plan).length === 0 || !provider.claim(form)) return;
    // The hash uses up the warm memory. If a key cancels it, the key after that warms anew.
    await hasher.hash(plan).finally(releaseMemory);
  }

  const work: EarlyWork = {
    hashes: true,
    edited(byUser) {
      work.stopWaiting();
      if (byUser) warmUp();
      // A form that is not complete is no failure yet, and submitting it will say what is wrong.
      if (work.hashes) pause = setTimeout(() => void hashEarly().catch(() => undefined), PAUSE_MS);
    },
    stopWaiting: () => clearTimeout(pause),
    releaseMemory,
  };
  return work;
}
