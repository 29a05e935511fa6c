/** A hash, and the form field that it would be submitted under without a proof. */
export interface NamedHash {
  name: string;
  hash: string;
}

export interface ProofInput {
  id: string;
  /** Canonical. */
  username: string;
  /** Always of the page's own origin. */
  endpoint: URL;
  /** The current password's hash; a registration has none. */
  current?: NamedHash;
  /** The new password's hash; a login has none. */
  next?: NamedHash;
  /** The form's other fields, with no password or hash among them. */
  fields: FormData;
  signal: AbortSignal;
  /** Sends as the page would, with its origin and cookies, even from a content script. */
  fetch: typeof fetch;
}

/**
 * Shows a server that we know a hash without sending it. Resolves to the fields that the form
 * submits in place of the hashes. Rejects with a `ClipahaError`, whose message the user is shown.
 */
export type Proof = (input: ProofInput) => Promise<Record<string, string>>;
