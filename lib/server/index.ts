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
import { isLegacyRecord, makeRecord, recordsMatch } from "./records.ts";

export { ClipahaError, type ErrorCode, type Level, type TextMode } from "../scheme/index.ts";

/** What a form submitted: a `FormData`, a `URLSearchParams`, a `Map` or a plain object. */
export type SubmittedFields = { get(name: string): unknown } | Record<string, unknown>;

export interface SiteOptions {
  /** Names the user database for life, such as `example.com`. */
  id: string;
  /** `medium` unless given. */
  level?: Level;
  /** `standard` unless given. */
  text?: TextMode;
  /** Lower levels that some users are still at. */
  previousLevels?: readonly Level[];
  /**
   * Says whether a password, exactly as typed, matches a record from before Clipaha. While this is
   * given, logins send the plaintext too, and each user moves at the next one.
   */
  legacy?: (record: string, password: string) => boolean | Promise<boolean>;
  /**
   * A typical legacy record. A user who has none is checked against it, so that every login takes
   * as long. By default it is the first record that matches a password, and until then a bcrypt
   * record of cost 10.
   */
  decoy?: string;
}

/** What a page sent for one password input. */
interface SentPassword {
  hash: string;
  lowerHashes: Map<Level, string>;
  plaintext?: string;
}

const MIN_LENGTH = 8;
const DEFAULT_DECOY = `$2b$10$${".".repeat(53)}`;

const NOT_HASHED =
  "is missing. Turn on JavaScript or install the Clipaha extension, then try again";
const TYPE_IT_ADVICE =
  "If you have not signed in since this site changed how it stores passwords, " +
  "type your password by hand on an HTTPS page, or reset it.";
const RESET_ADVICE =
  "If you are sure of the password and have not signed in for a long time, reset it.";

/** One user database. It stores nothing: the caller keeps a record for each user. */
export class Site {
  readonly id: string;
  readonly level: Level;
  readonly text: TextMode;
  readonly previousLevels: readonly Level[];
  readonly legacy: SiteOptions["legacy"];
  readonly #lowerLevels: Level[];
  #decoy: string | undefined;

  /** Throws `invalid-input`, naming the option at fault. */
  constructor(options: SiteOptions) {
    const { level = DEFAULT_LEVEL, text = "standard", previousLevels = [], legacy } = options;
    this.id = canonicalId(options.id);
    if (!isLevel(level)) throw invalidInput("level", `must be one of ${LEVEL_NAMES.join(", ")}`);
    if (!isTextMode(text)) throw invalidInput("text", "must be standard or exact");
    this.level = level;
    this.text = text;
    this.#lowerLevels = LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
    this.previousLevels = Array.from(previousLevels);
    if (!this.previousLevels.every((previous) => this.#lowerLevels.includes(previous))) {
      throw invalidInput("previousLevels", `must be a list of levels below ${level}`);
    }
    if (legacy && typeof legacy !== "function") {
      throw invalidInput("legacy", "option must be a function of a record and a password");
    }
    this.legacy = legacy;
    this.#decoy = options.decoy;
    if (this.#decoy !== undefined && !isLegacyRecord(this.#decoy)) {
      throw invalidInput("decoy", "must be a whole legacy record");
    }
  }

  /** Returns the attributes that opt a form in. Escape the values when you write them. */
  attributes(): Record<string, string> {
    const previous = this.previousLevels.join(" ");
    return {
      "data-clipaha": this.id,
      "data-clipaha-level": this.level,
      ...(this.text !== "standard" && { "data-clipaha-text": this.text }),
      ...(previous && { "data-clipaha-previous-levels": previous }),
    };
  }

  /**
   * Returns the attributes of the input for a current or a `new` password. There is no `name` among
   * them, so that a page whose script fails sends no password.
   */
  inputAttributes(name = "hash", options: { new?: boolean } = {}): Record<string, string> {
    const always = { type: "password", "data-clipaha-name": name };
    if (options.new) return { ...always, autocomplete: "new-password", minlength: `${MIN_LENGTH}` };
    return {
      ...always,
      autocomplete: "current-password",
      ...(this.legacy && { "data-clipaha-plaintext": `${name}_plaintext` }),
    };
  }

  /** Returns the canonical name, to store and to look up. Throws `invalid-input`. */
  username(name: unknown): string {
    return canonicalUsername(name, this.text);
  }

  /**
   * Resolves to the record to store for a new password. Rejects with `invalid-input` for a bad or
   * missing field, and for a weak password if the page sent the plaintext. The message is fit to
   * show.
   */
  async newRecord(fields: SubmittedFields, name = "hash"): Promise<string> {
    const { hash, plaintext } = this.#read(fields, name, true);
    if (plaintext) refuseWeakPassword(canonicalPassword(plaintext, this.text));
    return makeRecord(hash, this.level);
  }

  /**
   * Checks a login against a stored record, or with the same work against none.
   *
   * Resolves to null for a wrong password and for bad or missing fields. Otherwise resolves to the
   * record to keep, which is a new one if the old was a legacy record or at a lower level. Store it
   * once every other factor has passed.
   */
  async check(
    fields: SubmittedFields,
    record: string | null | undefined,
    name = "hash",
  ): Promise<string | null> {
    const sent = this.#readLogin(fields, name);
    if (sent instanceof ClipahaError) return null;
    const stored = record ?? "";

    // Every hash that was sent is digested and compared, so the record does not change the work.
    const current = await makeRecord(sent.hash, this.level);
    const matches = [recordsMatch(current, stored)];
    for (const [level, hash] of sent.lowerHashes) {
      matches.push(recordsMatch(await makeRecord(hash, level), stored));
    }
    if (sent.plaintext) matches.push(await this.#checkPlaintext(stored, sent.plaintext));
    return matches.includes(true) ? current : null;
  }

  /**
   * Returns what to add to "wrong name or password", for a user whose password is right. It is made
   * from the fields and the site's settings alone, so it gives away no account.
   */
  advice(fields: SubmittedFields, name = "hash"): string {
    const sent = this.#readLogin(fields, name);
    if (sent instanceof ClipahaError) return sent.message;
    // Autofill sends neither of these, and a page on plain HTTP sends no plaintext.
    const lacksPlaintext = Boolean(this.legacy) && !sent.plaintext;
    const lacksLevel = this.previousLevels.some((level) => !sent.lowerHashes.has(level));
    return lacksPlaintext || lacksLevel ? TYPE_IT_ADVICE : RESET_ADVICE;
  }

  #read(fields: SubmittedFields, name: string, wantsPlaintext: boolean): SentPassword {
    // A page from before a change of level would get its hash stored under the wrong level.
    if ((readField(fields, `${name}_level`) ?? this.level) !== this.level) {
      throw invalidInput(name, "is for another level. Reload the page and try again");
    }
    const sent: SentPassword = { hash: readHash(fields, name), lowerHashes: new Map() };
    for (const level of this.#lowerLevels) {
      const field = `${name}_${level}`;
      if (readField(fields, field)) sent.lowerHashes.set(level, readHash(fields, field));
    }
    const plaintext = wantsPlaintext && readField(fields, `${name}_plaintext`);
    if (plaintext) {
      // This call only validates. The text is kept as typed, as it was for the legacy record.
      canonicalPassword(plaintext, this.text);
      sent.plaintext = plaintext as string;
    }
    return sent;
  }

  #readLogin(fields: SubmittedFields, name: string): SentPassword | ClipahaError {
    try {
      return this.#read(fields, name, Boolean(this.legacy));
    } catch (error) {
      if (error instanceof ClipahaError) return error;
      throw error;
    }
  }

  /** Runs exactly one legacy check for every user, so that its time tells nothing about them. */
  async #checkPlaintext(record: string, password: string): Promise<boolean> {
    const isLegacy = isLegacyRecord(record);
    const checked = isLegacy ? record : (this.#decoy ?? DEFAULT_DECOY);
    try {
      const verdict: unknown = await this.legacy?.(checked, password);
      if (verdict === true && isLegacy) {
        // Only a record that has matched becomes the decoy: junk such as `*` is too quick to check.
        this.#decoy ??= record;
        return true;
      }
      // An object such as { valid: false } is truthy, and would let everyone in.
      if (typeof verdict === "boolean") return false;
      logLegacyFault(`returned a value of type ${typeof verdict}, not true or false`);
    } catch (error) {
      // The error is not passed on, since a 500 for some users would show that they exist. Only its
      // name is logged, since its message may quote the password.
      logLegacyFault(`threw ${error instanceof Error ? error.name : typeof error}`);
    }
    return false;
  }
}

function logLegacyFault(fault: string): void {
  // eslint-disable-next-line no-console -- Users would otherwise be locked out in silence.
  console.error(`Clipaha: the legacy check ${fault}.`);
}

/** A JSON body can be null, and Express has no body for a request that is not a form. */
function readField(fields: SubmittedFields | null | undefined, name: string): unknown {
  const properties: Record<string, unknown> = fields ?? {};
  return typeof properties.get === "function"
    ? (fields as { get(name: string): unknown }).get(name)
    : properties[name];
}

function readHash(fields: SubmittedFields, name: string): string {
  const digits = readField(fields, name);
  if (!digits) throw invalidInput(name, NOT_HASHED);
  if (typeof digits !== "string" || !/^[\da-f]{64}$/i.test(digits.trim())) {
    throw invalidInput(name, "must be 64 hex digits");
  }
  return digits.trim();
}

function refuseWeakPassword(password: string): void {
  const characters = Array.from(password);
  if (characters.length < MIN_LENGTH) {
    throw invalidInput("password", `is too short. Use at least ${MIN_LENGTH} characters`);
  }
  if (new Set(characters).size === 1) {
    throw invalidInput("password", "is one of the most common ones. Choose another");
  }
}
