export {
  CREDENTIAL_PREFIX,
  type CredentialParts,
  MAX_CREDENTIAL_LENGTH,
  MAX_NAMES,
  nameDigest,
  type Purpose,
  writeCredential,
} from "./credential.ts";
export { ClipahaError, ERROR_CODES, type ErrorCode, invalidInput } from "./errors.ts";
export {
  type Argon2Params,
  argon2Params,
  type CanonicalInput,
  canonicalInput,
  delimited,
  type HashInput,
} from "./input.ts";
export {
  DEFAULT_LEVEL,
  HASH_BYTES,
  isLevel,
  LANES,
  type Level,
  LEVEL_NAMES,
  LEVELS,
} from "./levels.ts";
export {
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  isTextMode,
  MAX_BYTES,
  type TextMode,
  utf8,
} from "./text.ts";
