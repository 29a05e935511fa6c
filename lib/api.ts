// The public functions, put together in the same way by every entry point.

import { gpuFirst } from "./argon2/gpu-first.ts";
import { createArgon2, type Argon2Runtime } from "./argon2/index.ts";
import { createPageForms, type PageForms } from "./form/page-forms.ts";
import type { StrengthModule } from "./form/policy.ts";
import { createHasher, type HashOptions } from "./hash.ts";
import { credentialMaker, type CredentialOptions } from "./make-credential.ts";
import type { Proof } from "./proof/proof.ts";
import { ClipahaError } from "./scheme/index.ts";

export type OnDemandFile = Parameters<Argon2Runtime["locate"]>[0] | "clipaha-spake2plus.js";

export interface ScriptHost extends Argon2Runtime {
  locate(file: OnDemandFile): string;
}

/** Imports a file by its address, which no bundler is to follow. */
export function importFile<Module>(url: string): Promise<Module> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ url) as Promise<Module>;
}

function notLoaded(cause: unknown): never {
  // A browser remembers a failed import, so only a reload helps.
  const message = "Part of this page did not load. Check your connection and reload it.";
  throw new ClipahaError("failed", message, { key: "not-loaded", cause });
}

export function createApi(
  host: ScriptHost,
  importPolicy: () => Promise<StrengthModule>,
): PageForms & {
  hash: (options: HashOptions) => Promise<string>;
  makeCredential: (options: CredentialOptions) => Promise<string>;
} {
  const hasher = createHasher(createArgon2(host, gpuFirst));
  const loadSpake2plus = () =>
    importFile<{ spake2plus: Proof }>(host.locate("clipaha-spake2plus.js")).then(
      ({ spake2plus }) => spake2plus,
      notLoaded,
    );
  const loadStrength = () => importPolicy().catch(notLoaded);
  return {
    ...createPageForms({ hasher, loadSpake2plus, loadStrength }),
    hash: async (options) => (await hasher.hash(options)).hash,
    makeCredential: credentialMaker(hasher, loadStrength),
  };
}
