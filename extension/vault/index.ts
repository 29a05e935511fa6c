export { openDisk } from "./storage.ts";
export { VAULT_ERROR_CODES, VaultError, type VaultErrorCode } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export { AccountRefSchema, CACHE_SALT_BYTES, OriginSchema, PairingSchema } from "./records.ts";
export type { AccountRef, AccountSummary, CachedHash, NewAccount, Pairing } from "./records.ts";
export { DEFAULT_SETTINGS, SettingsSchema, type Settings } from "./settings.ts";
export type * from "./types.ts";
export { createVault, isUsable } from "./vault.ts";
