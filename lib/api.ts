// The public functions, put together in the same way by every entry point.

import { createArgon2, type Platform } from "./argon2/index.ts";
import { createForms, type Forms } from "./form/index.ts";
import { createHasher, type HashOptions } from "./hash.ts";
import type { Proof } from "./proof/proof.ts";

export type OnDemandFile = Parameters<Platform["locate"]>[0] | "clipaha-spake2plus.js";

export interface Host extends Platform {
  locate(file: OnDemandFile): string;
}

export function createApi(host: Host): Forms & { hash: (options: HashOptions) => Promise<string> } {
  const hasher = createHasher(createArgon2(host));
  async function loadSpake2plus() {
    const url = host.locate("clipaha-spake2plus.js");
    const module = (await import(/* webpackIgnore: true */ /* @vite-ignore */ url)) as {
      spake2plus: Proof;
    };
    return module.spake2plus;
  }
  return {
    ...createForms({ hasher, loadSpake2plus }),
    hash: async (options) => (await hasher.hash(options)).hash,
  };
}
