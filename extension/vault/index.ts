export { canSucceed } from "./accounts.ts";
export { openDisk } from "./storage.ts";
export { VAULT_ERROR_CODES, VaultError, type VaultErrorCode } from "./errors.ts";
export { LIMITS } from "./limits.ts";
export {
  AccountRefSchema,
  CACHE_SALT_BYTES,
  OriginSchema,
  PairingSchema,
  SavedRefSchema,
} from "./records.ts";
export type {
  AccountRef,
  AccountSummary,
  CachedHash,
  Name,
  NewAccount,
  Pairing,
} from "./records.ts";
export { DEFAULT_SETTINGS, SettingsSchema, type Settings } from "./settings.ts";
export type * from "./types.ts";
export { createVault, isUsable } from "./vault.ts";
