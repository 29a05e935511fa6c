import { createForms } from "./forms.ts";
import { createHashing } from "./hashing.ts";
import { createLocking } from "./locking.ts";
import { createLogins } from "./logins.ts";
import { createPairings } from "./pairing.ts";
import type { Platform } from "./platform.ts";
import { createProgress } from "./progress.ts";
import { createSignIn } from "./sign-in.ts";

/** The platform, and everything of the background's that keeps state. */
export function createParts(platform: Platform) {
  const forms = createForms(platform);
  const logins = createLogins(platform);
  const parts = {
    forms,
    logins,
    pairings: createPairings(platform.vault, forms),
    locking: createLocking(platform, logins),
    hashing: createHashing(platform),
    progress: createProgress(platform.shell),
  };
  return { ...platform, ...parts, signIn: createSignIn(platform, parts) };
}

export type Parts = ReturnType<typeof createParts>;
