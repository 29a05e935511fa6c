// The entry point of `clipaha/server`: a site's half of the login, on web standards alone. It is
// the twin of Python's `clipaha.Site`, and tests/site-cases.json holds both to the same answers.

import {
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  ClipahaError,
  DEFAULT_LEVEL,
  invalidInput,
  isLevel,
  isTextMode,
  type Level,
  LEVEL_NAMES,
  type TextMode,
} from "../scheme/index.ts";
import { equalInConstantTime, isClipahaRecord, makeRecord } from "./records.ts";

export { ClipahaError, type ErrorCode, type Level, type TextMode } from "../scheme/index.ts";

/** What a form submitted: a `FormData`, a `URLSearchParams`, a `Map` or a plain object. */
export type SubmittedFields = { get(name: string): unknown } | Record<string, unknown>;

/** Says whether a password, exactly as typed, matches a record from before Clipaha. */
export type LegacyCheck = (record: string, password: string) => boolean | Promise<boolean>;

export interface SiteOptions {
  /** Names the user database for life, such as `example.com`. */
  id: string;
  /** `medium` unless given. */
  level?: Level;
  /** `standard` unless given. */
  text?: TextMode;
  /** Lower levels that some users are still at. */
  previousLevels?: readonly Level[];
  /** Lets users in on their old records, and so moves them. The form must send `NAME_plaintext`. */
  legacy?: LegacyCheck;
  /**
   * A typical old record, which `legacy` is given for users who have moved or do not exist. Without
   * one, it is given the last old record that this site has checked.
   */
  decoy?: string;
}

export class Site {
  readonly id: string;
  readonly level: Level;
  readonly text: TextMode;
  readonly previousLevels: readonly Level[];
  readonly legacy?: LegacyCheck;
  readonly #decoy?: string;
  #lastLegacyRecord = "";

  /** Throws `invalid-input`, naming the option at fault. */
  constructor(options: SiteOptions) {
    const { id, level = DEFAULT_LEVEL, text = "standard", previousLevels = [] } = options;
    if (!isLevel(level)) throw invalidInput("level", `must be one of ${LEVEL_NAMES.join(", ")}`);
    if (!isTextMode(text)) throw invalidInput("text", "must be standard or exact");
    const below = LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
    if (![...previousLevels].every((each) => below.includes(each))) {
      throw invalidInput("previousLevels", `must be a list of levels below ${level}`);
    }
    if (options.legacy && typeof options.legacy !== "function") {
      throw invalidInput("legacy", "option must be a function of a record and a password");
    }
    this.id = canonicalId(id);
    this.level = level;
    this.text = text;
    this.previousLevels = below.filter((each) => previousLevels.includes(each));
    this.legacy = options.legacy;
    this.#decoy = options.decoy;
  }

  /** Returns the attributes that opt a form in. Their values are not escaped. */
  attributes(): Record<string, string> {
    const previous = this.previousLevels.join(" ");
    return {
      "data-clipaha": this.id,
      "data-clipaha-level": this.level,
      ...(this.text !== "standard" && { "data-clipaha-text": this.text }),
      ...(previous && { "data-clipaha-previous-levels": previous }),
    };
  }

  /** Returns the name to store and to look up. Throws `invalid-input`. */
  username(name: unknown): string {
    return canonicalUsername(name, this.text);
  }

  /** Resolves to the record to store for a new password. Rejects with `invalid-input`. */
  async newRecord(fields: SubmittedFields, name = "hash"): Promise<string> {
    return makeRecord(this.#currentHash(fields, name), this.level);
  }

  /**
   * Checks a login against the user's stored record, or with the same work against none.
   *
   * Resolves to null for a wrong password and for bad or missing fields. Otherwise resolves to the
   * record to keep, which is a new one if the old was a legacy record or at a lower level. Rejects
   * only with what `legacy` throws for the user's own record.
   */
  async check(
    fields: SubmittedFields,
    record: string | null | undefined,
    name = "hash",
  ): Promise<string | null> {
    let hashes, plaintext;
    try {
      hashes = this.#hashes(fields, name);
      plaintext = this.legacy && read(fields, `${name}_plaintext`);
      if (plaintext) canonicalPassword(plaintext, this.text);
    } catch (error) {
      if (error instanceof ClipahaError) return null;
      throw error;
    }

    // Every hash that was sent is digested and compared, so the record does not change the work.
    const candidates = await Promise.all(hashes.map(([level, hash]) => makeRecord(hash, level)));
    const stored = record ?? "";
    const matches = candidates.map((candidate) => equalInConstantTime(candidate, stored));
    if (plaintext) matches.push(await this.#checkLegacy(stored, plaintext as string));
    return matches.includes(true) ? (candidates[0] ?? null) : null;
  }

  #currentHash(fields: SubmittedFields, name: string): string {
    // A page from before a change of level would get its hash stored under the wrong level.
    if ((read(fields, `${name}_level`) ?? this.level) !== this.level) {
      throw invalidInput(name, "is for another level. Reload the page and try again");
    }
    return readHash(fields, name);
  }

  /** The hash at the site's level, then those that were sent at its previous levels. */
  #hashes(fields: SubmittedFields, name: string): [Level, string][] {
    const sent = this.previousLevels.filter((level) => read(fields, `${name}_${level}`));
    return [
      [this.level, this.#currentHash(fields, name)],
      ...sent.map((level): [Level, string] => [level, readHash(fields, `${name}_${level}`)]),
    ];
  }

  /** Everyone pays for one legacy check, so that a slow answer does not single anyone out. */
  async #checkLegacy(record: string, password: string): Promise<boolean> {
    // A value that is only truthy, such as a result object, must not let anyone in.
    const run = async (on: string) => ((await this.legacy?.(on, password)) as unknown) === true;
    if (record && !isClipahaRecord(record)) return run((this.#lastLegacyRecord = record));
    await run(this.#decoy ?? this.#lastLegacyRecord).catch(() => false);
    return false;
  }
}

/** A framework may hand over no object at all for a request that is not a form. */
function read(fields: SubmittedFields | null | undefined, name: string): unknown {
  return typeof fields?.get === "function"
    ? (fields as { get(name: string): unknown }).get(name)
    : (fields as Record<string, unknown> | null | undefined)?.[name];
}

function readHash(fields: SubmittedFields, name: string): string {
  const digits = read(fields, name);
  if (!digits) {
    const advice = "Turn on JavaScript or install the Clipaha extension, then try again";
    throw invalidInput(name, `is missing. ${advice}`);
  }
  if (typeof digits !== "string" || !/^[\da-f]{64}$/i.test(digits.trim())) {
    throw invalidInput(name, "must be 64 hex digits");
  }
  return digits.trim();
}
