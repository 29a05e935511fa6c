/** Every way a call to the host can fail. The interface has one message for each. */
export const HOST_ERROR_CODES = [
  /** The browser finds no manifest for the host. */
  "no-host",
  /** The manifest does not list this extension. Firefox reports this as `no-host`. */
  "forbidden",
  /** The host did not start, or ended before it answered. */
  "host-failed",
  /** The host and the extension speak different versions of the protocol. */
  "version",
  /** A frame that the other side could not understand. */
  "bad-frame",
  /** A frame or an entry past its limit. */
  "too-large",
  /** The host or the manager did not answer in time. */
  "timeout",
  /** The manager is not on this machine, or has no store. */
  "not-installed",
  /** The host's settings leave the manager out. */
  "turned-off",
  /** KeePassXC is closed, or its browser integration is off. */
  "not-running",
  /** KeePassXC's open database has not been introduced to Clipaha. `unlock` does that. */
  "not-connected",
  /** Bitwarden's command line needs `bw login`. */
  "signed-out",
  "locked",
  /** The user said no in the manager's own dialog. */
  "denied",
  /** Bitwarden refused the master password. */
  "wrong-password",
  /** The entry is gone, or no longer belongs to this site. */
  "not-found",
  /** The entry has no username or password, or one that the scheme refuses. */
  "bad-entry",
  /** The entry changed between the sign-in and the write, so nothing was written. */
  "conflict",
  /** The entry has been used over HTTPS, and the page is on plain HTTP. */
  "https-only",
  /** The manager's own program is too old. */
  "outdated",
  "failed",
] as const;

export type HostErrorCode = (typeof HOST_ERROR_CODES)[number];

/** Its message is in English, names the cause and never quotes a secret. */
export class HostError extends Error {
  override readonly name = "HostError";
  readonly code: HostErrorCode;

  constructor(code: HostErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
