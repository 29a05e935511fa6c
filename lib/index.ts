// The entry point for bundlers. Its URLs are relative to the built file, dist/lib/index.js, and are
// spelt out because that is the form in which Vite, webpack and their kin find them.

import { createApi, type OnDemandFile } from "./api.ts";
import { isolatedFrame } from "./argon2/frame.ts";
import { tabMemoryRisk } from "./argon2/memory-risk.ts";

export type { AttachOptions, CredentialsOptions, ReportOptions } from "./form/page-forms.ts";
export type { TextKey, Texts } from "./form/texts.ts";
export type { HashOptions } from "./hash.ts";
export type { CredentialOptions } from "./make-credential.ts";
export { ClipahaError, type ErrorCode, type Level, type TextMode } from "./scheme/index.ts";

const FILES: Record<OnDemandFile, () => URL> = {
  "clipaha-argon2-browser.js": () => new URL("../clipaha-argon2-browser.js", import.meta.url),
  "clipaha-noble.js": () => new URL("../clipaha-noble.js", import.meta.url),
  "clipaha-spake2plus.js": () => new URL("../clipaha-spake2plus.js", import.meta.url),
  "clipaha-webgpu.js": () => new URL("../clipaha-webgpu.js", import.meta.url),
};

/** A bundler that empties `import.meta` leaves no URL to find. The kernel needs none. */
function locate(file: OnDemandFile): string {
  try {
    return FILES[file]().href;
  } catch {
    return "";
  }
}

const api = createApi(
  {
    workers: [() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" })],
    locate,
    frame: isolatedFrame(),
    risk: tabMemoryRisk(globalThis),
  },
  () => import("./password-strength.ts"),
);

/**
 * Resolves to the password's hash, as 64 lower-case hex digits. Rejects with a ClipahaError whose
 * `code` is `invalid-input`, `out-of-memory`, `unsupported`, `aborted` or `failed`.
 */
export const hash = api.hash;

/**
 * Resolves to the credential that a form would post, for a password that comes as a string. Rejects
 * as `hash` does, and with `invalid-input` for a new password that is easy to guess.
 */
export const makeCredential = api.makeCredential;

/**
 * Hashes the form's passwords whenever it is submitted; a second call is harmless. Throws
 * `invalid-input` for a form without `data-clipaha`.
 */
export const attach = api.attach;

/**
 * Resolves to the fields that the form submits in place of its passwords: the username, and each
 * password's credential, hash or proof. It takes what is typed or what the extension has
 * filled, hashes it at most once, and attaches the form if need be. Rejects with a ClipahaError,
 * which the form has shown.
 */
export const credentials = api.credentials;

/**
 * Says whether the site accepted the form's last submission. The extension then offers to save the
 * account, and the next login sends nothing that only serves to move a user, unless `moved` is false.
 */
export const report = api.report;

/** Replaces the texts that the library shows, by key. A text that is not given stays as it was. */
export const translate = api.translate;
