// All that a server needs, with no framework: the form's attributes, new records and the check. It
// is the twin of Python's `clipaha.Site`, and tests/site-cases.json holds both to the same answers.
import { idDigest, nameDigest } from "../scheme/credential.ts";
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
  MAX_NAMES,
  type TextMode,
} from "../scheme/index.ts";
import { checkPlaintext, isLegacy, type LegacyCheck } from "./legacy-check.ts";
import { madeForAnother, type Posted, readPosted, type SubmittedFields } from "./posted.ts";
import {
  covers,
  matches,
  NOBODY,
  NOBODYS_RECORD,
  readRecord,
  type StoredRecord,
  storedText,
  writeNamelessRecord,
  writeRecord,
} from "./records.ts";

export interface SiteOptions {
  /** Names the user database for life, such as `example.com`. */
  id: string;
  /** `medium` unless given. */
  level?: Level;
  /** `standard` unless given. */
  text?: TextMode;
  /** Lower levels that some users are still at. */
  previousLevels?: readonly Level[];
  /** Asks for the plaintext at login, to move users from the records that this function checks. */
  legacy?: LegacyCheck;
  /**
   * A typical legacy record, which `legacy` needs. A failed login of an account that has none pays
   * for this one.
   */
  decoy?: string;
  /** Has the username posted as typed, and not in canonical form. */
  typedNames?: boolean;
  /** Asks for a new password's plaintext, for rules that only the server has. */
  checkPasswords?: boolean;
}

/** An account's login names as stored, the main one first. Empty ones are passed over. */
export type Names = readonly (string | null | undefined)[];

/** The field's name, which is `hash` unless given, and then the account's names. */
type FieldAndNames = [name?: string, options?: { names?: Names }] | [options: { names?: Names }];

function fieldAndNames([first, second]: FieldAndNames): { name: string; names?: Names } {
  return typeof first === "object"
    ? { name: "hash", ...first }
    : { name: first ?? "hash", ...second };
}

const MIN_LENGTH = 8;
const NOT_SHOWN = "must be typed into this site's own HTTPS page, so that the site can check it";
const TYPE_IT =
  "If you are sure of the password, type it by hand on an HTTPS page and try once more.";

/** One user database. It stores nothing: the caller keeps a record for each user. */
export class Site {
  readonly id: string;
  readonly level: Level;
  readonly text: TextMode;
  readonly previousLevels: readonly Level[];
  readonly legacy: LegacyCheck | undefined;
  readonly typedNames: boolean;
  readonly checkPasswords: boolean;
  readonly #decoy: string;
  readonly #idDigest: string;

  /** Throws `invalid-input`, naming the option at fault. */
  constructor(options: SiteOptions) {
    const { level = DEFAULT_LEVEL, text = "standard", previousLevels = [], legacy } = options;
    this.id = canonicalId(options.id);
    this.#idDigest = idDigest(this.id);
    if (!isLevel(level)) throw invalidInput("level", `must be one of ${LEVEL_NAMES.join(", ")}`);
    if (!isTextMode(text)) throw invalidInput("text", "must be standard or exact");
    this.level = level;
    this.text = text;
    const lowerLevels = LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
    this.previousLevels = Array.from(previousLevels);
    if (!this.previousLevels.every((previous) => lowerLevels.includes(previous))) {
      throw invalidInput("previousLevels", `must be a list of levels below ${level}`);
    }
    if (legacy && typeof legacy !== "function") {
      throw invalidInput("legacy", "option must be a function of a record and a password");
    }
    this.legacy = legacy;
    this.#decoy = options.decoy ?? "";
    if (legacy && !isLegacy(this.#decoy)) {
      throw invalidInput("decoy", "must be a typical old record: `clipaha audit` prints one");
    }
    this.typedNames = options.typedNames ?? false;
    this.checkPasswords = options.checkPasswords ?? false;
  }

  /** Returns the attributes that opt a form in. Escape the values when you write them. */
  attributes(): Record<string, string> {
    const previous = this.previousLevels.join(" ");
    return {
      "data-clipaha": this.id,
      "data-clipaha-level": this.level,
      "data-clipaha-format": "credential",
      ...(this.text !== "standard" && { "data-clipaha-text": this.text }),
      ...(previous && { "data-clipaha-previous-levels": previous }),
      ...(this.typedNames && { "data-clipaha-username": "typed" }),
    };
  }

  /**
   * Returns the attributes of the input for a current or a `new` password. There is no `name` among
   * them, so that a page whose script fails sends no password.
   */
  inputAttributes(name = "hash", options: { new?: boolean } = {}): Record<string, string> {
    return {
      type: "password",
      "data-clipaha-name": name,
      ...((options.new ? this.checkPasswords : this.legacy) && { "data-clipaha-plaintext": "" }),
      autocomplete: options.new ? "new-password" : "current-password",
      ...(options.new && { minlength: `${MIN_LENGTH}` }),
    };
  }

  /** Returns the canonical form of a name. Throws `invalid-input`. */
  username(name: unknown): string {
    return canonicalUsername(name, this.text);
  }

  /**
   * Resolves to the record to store for a new password, under exactly `names` if they are given.
   * Rejects with `invalid-input`, fit to show, for a field that is missing, damaged, or made for
   * another site or other names.
   */
  // eslint-disable-next-line @typescript-eslint/require-await -- Callers await it, as they do `check`.
  async newRecord(fields: SubmittedFields, ...rest: FieldAndNames): Promise<string> {
    const { name, names } = fieldAndNames(rest);
    const posted = this.read(fields, name);
    if (posted.purpose === "current") {
      throw invalidInput(name, 'needs an input with autocomplete="new-password"');
    }
    if (this.checkPasswords) {
      if (!posted.plaintext) throw invalidInput("password", NOT_SHOWN);
      refuseWeakPassword(canonicalPassword(posted.plaintext, this.text));
    }
    const record = this.#recordFor(posted, names && [...this.#digests(names).keys()]);
    if (!record) throw madeForAnother(name, "name");
    return record;
  }

  /**
   * Checks a login against a stored record, or with the same work against none.
   *
   * Resolves to null for a wrong password and for bad or missing fields. Otherwise resolves to the
   * record to keep. If that differs from the stored one, the user has moved: once every other
   * factor has passed, store it, but only over the record that was checked.
   */
  async check(
    fields: SubmittedFields,
    record: StoredRecord,
    ...rest: FieldAndNames
  ): Promise<string | null> {
    const { name, names } = fieldAndNames(rest);
    const stored = storedText(record);
    const posted = await this.#proven(fields, name, stored);
    if (!posted) return null;
    const own = readRecord(stored);
    const wanted = names && [...this.#digests(names).keys()];
    // An old record knows no name, and the site may have found it by a spelling of its own.
    if (own && wanted && posted.name && !wanted.includes(posted.name)) return null;
    if (own && (own.level === this.level || (!wanted && own.nameCount > 1))) return stored;
    // A move must not take a name away, and without `names` it adds none.
    return this.#recordFor(posted, wanted ?? [posted.name ?? ""]) ?? stored;
  }

  /**
   * Resolves to the record for exactly `names`, from a current password hashed under each. Resolves
   * to null if the password is wrong for the form's username, or a name is not covered.
   */
  async addNames(
    fields: SubmittedFields,
    record: StoredRecord,
    ...rest: [name: string, options: { names: Names }] | [options: { names: Names }]
  ): Promise<string | null> {
    const { name, names = [] } = fieldAndNames(rest);
    const posted = await this.#proven(fields, name, storedText(record));
    return posted?.name ? this.#recordFor(posted, [...this.#digests(names).keys()]) : null;
  }

  /**
   * Returns those of `names` that `addNames` has yet to cover, as they were spelled. If that is all
   * of them, only a reset helps. A record that cannot tell its names, or has yet to move, counts as
   * covering the first name that opens it.
   */
  missingNames(record: StoredRecord, names: Names): string[] {
    const stored = storedText(record);
    const own = readRecord(stored);
    const spellings = this.#digests(names);
    const opening = [...spellings.keys()].filter((digest) =>
      own && [this.level, ...this.previousLevels].includes(own.level)
        ? covers(own, digest)
        : this.legacy && isLegacy(stored),
    );
    const covered = own?.salt.length && own.level === this.level ? opening : opening.slice(0, 1);
    return [...spellings].flatMap(([digest, spelling]) =>
      covered.includes(digest) ? [] : spelling,
    );
  }

  /** Says whether a login needs no plaintext and no previous level to open this record. */
  hasMoved(record: StoredRecord): boolean {
    const stored = storedText(record);
    return stored !== NOBODYS_RECORD && readRecord(stored)?.level === this.level;
  }

  /** Returns why the field could not be checked at all. Show it instead of "wrong". */
  fault(fields: SubmittedFields, name = "hash"): ClipahaError | null {
    const posted = this.#readOrFault(fields, name);
    return posted instanceof ClipahaError ? posted : null;
  }

  /**
   * Returns what to add to "wrong name or password", which may be nothing. It is made from the
   * fields and the site's settings alone, so it gives away no account.
   */
  advice(fields: SubmittedFields, name = "hash"): string {
    const posted = this.#readOrFault(fields, name);
    if (posted instanceof ClipahaError) return posted.message;
    // Autofill sends neither of these, and nor does a browser that takes the user for moved.
    const lacksPlaintext = Boolean(this.legacy) && !posted.plaintext;
    const lacksLevel = this.previousLevels.some((level) => !posted.previous.has(level));
    return lacksPlaintext || lacksLevel ? TYPE_IT : "";
  }

  /** Returns what one input posted, such as its `plaintext`. Throws `invalid-input`. */
  read(fields: SubmittedFields, name = "hash"): Posted {
    return readPosted(fields, name, { id: this.#idDigest, level: this.level, text: this.text });
  }

  #readOrFault(fields: SubmittedFields, name: string): Posted | ClipahaError {
    try {
      return this.read(fields, name);
    } catch (error) {
      if (error instanceof ClipahaError) return error;
      throw error;
    }
  }

  /**
   * Resolves to what was posted if it opens the record. A failure costs the same for any record. An
   * attempt is one guess: only the username's hash at the record's level is compared.
   */
  async #proven(fields: SubmittedFields, name: string, stored: string): Promise<Posted | null> {
    const posted = this.#readOrFault(fields, name);
    if (posted instanceof ClipahaError) return null;
    const own = readRecord(stored) ?? NOBODY;
    const previous = this.previousLevels.includes(own.level) && posted.previous.get(own.level);
    const hash = own.level === this.level ? posted.hash : previous || undefined;
    if (matches(own, posted.name, hash ?? posted.hash) && hash) return posted;
    if (!this.legacy || !posted.plaintext) return null;
    return (await checkPlaintext(stored, posted.plaintext, this.#decoy, this.legacy))
      ? posted
      : null;
  }

  /** Returns the spellings of the names that can sign in, by their digests. */
  #digests(names: Names): Map<string, string> {
    if (typeof names === "string") throw invalidInput("names", "argument must be a list");
    const spellings = new Map<string, string>();
    for (const spelling of names) {
      if (!spelling || spellings.size === MAX_NAMES) continue;
      try {
        const digest = nameDigest(this.username(spelling));
        if (!spellings.has(digest)) spellings.set(digest, spelling);
      } catch {
        // No page would hash under such a name.
      }
    }
    return spellings;
  }

  /** Returns the record for the names with these digests, if a hash was posted for each. */
  #recordFor({ name, hash, aliases }: Posted, wanted?: string[]): string | null {
    if (!name) return (wanted?.length ?? 1) === 1 ? writeNamelessRecord(hash, this.level) : null;
    const hashes = [[name, hash], ...aliases] satisfies [string, string][];
    const kept = hashes.filter(([digest]) => wanted?.includes(digest) ?? true);
    const isWhole = kept.length > 0 && kept.length === (wanted ?? hashes).length;
    return isWhole ? writeRecord(kept, this.level) : null;
  }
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
