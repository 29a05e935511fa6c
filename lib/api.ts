// The public functions, put together in the same way by every entry point.

import { gpuFirst } from "./argon2/gpu-first.ts";
import { createArgon2, type Argon2Runtime } from "./argon2/index.ts";
import { createPageForms, type PageForms } from "./form/page-forms.ts";
import { createHasher, type HashOptions } from "./hash.ts";
import type { Proof } from "./proof/proof.ts";
import { ClipahaError } from "./scheme/index.ts";

export type OnDemandFile = Parameters<Argon2Runtime["locate"]>[0] | "clipaha-spake2plus.js";

export interface ScriptHost extends Argon2Runtime {
  locate(file: OnDemandFile): string;
}

export function createApi(
  host: ScriptHost,
): PageForms & { hash: (options: HashOptions) => Promise<string> } {
  const hasher = createHasher(createArgon2(host, gpuFirst));
  async function loadSpake2plus() {
    const url = host.locate("clipaha-spake2plus.js");
    try {
      const module = (await import(/* webpackIgnore: true */ /* @vite-ignore */ url)) as {
        spake2plus: Proof;
      };
      return module.spake2plus;
    } catch (cause) {
      // A browser remembers a failed import, so only a reload helps.
      const message = "Part of this page did not load. Check your connection and reload it.";
      throw new ClipahaError("failed", message, { key: "not-loaded", cause });
    }
  }
  return {
    ...createPageForms({ hasher, loadSpake2plus }),
    hash: async (options) => (await hasher.hash(options)).hash,
  };
}
