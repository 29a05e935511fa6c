import { createForms } from "./logins/form-registry.ts";
import { createHashing } from "./hashing/padded-cache.ts";
import { createLocking } from "./logins/auto-lock.ts";
import { createLogins } from "./logins/submissions.ts";
import { createPairings } from "./logins/gate.ts";
import type { Platform } from "./platform.ts";
import { createProgress } from "./hashing/running-hashes.ts";
import { createSignIn } from "./logins/sign-ins.ts";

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
