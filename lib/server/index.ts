// The entry point of `clipaha/server`: a site's half of the login, on web standards alone.
export { ClipahaError, type ErrorCode, type Level, type TextMode } from "../scheme/index.ts";
export type { LegacyCheck } from "./legacy-check.ts";
export type { SubmittedFields } from "./posted.ts";
export type { StoredRecord } from "./records.ts";
export { type Names, Site, type SiteOptions } from "./site.ts";
