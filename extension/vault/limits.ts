const MIB = 1024 * 1024;

/** What the vault accepts. Past a limit it refuses, and changes nothing. */
export const LIMITS = {
  /** In characters, for a new passphrase. */
  passphraseMinLength: 8,
  passphraseBytes: 1024,
  /** Room for about 15,000 accounts, and within `storage.session`'s 10 MB even as UTF-16. */
  contentsBytes: 4 * MIB,
  /** Room for the export of a full vault, in hex, saved again as UTF-16. */
  fileBytes: 17 * MIB,
  /** Pages can add cache entries, so at this limit the least recently used one is dropped. */
  cacheEntries: 1000,
  originLength: 300,
  pathLength: 300,
  spellingLength: 1024,
  autoLockMinutes: 7 * 24 * 60,
  cacheDays: 365,
} as const;
