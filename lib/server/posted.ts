// Reads what one password input posted, and refuses it unless it was made for this site.
import { type Credential, readCredential } from "../scheme/credential.ts";
import { ClipahaError, CREDENTIAL_PREFIX, invalidInput } from "../scheme/index.ts";

/**
 * What a form submitted: a `FormData`, a `URLSearchParams`, a `Map` or a plain object. Or else the
 * credential itself.
 */
export type SubmittedFields =
  { get(name: string): unknown } | Record<string, unknown> | string | null | undefined;

/** A credential, or a bare hash, which has no `purpose` and no `name`. */
export type Posted = Omit<Credential, "purpose" | "name"> & Partial<Credential>;

const NOT_HASHED =
  "The password was not sent, because this page's script did not run. " +
  "Reload the page, with JavaScript turned on, and try again.";
const MUST_AGREE = { id: "site's id", level: "level", text: "text mode" } as const;

export function madeForAnother(field: string, what: string): ClipahaError {
  return invalidInput(field, `was made for another ${what}. Reload the page and try again`);
}

/** `site` holds the digest of its id. Throws `invalid-input`. */
export function readPosted(
  fields: SubmittedFields,
  name: string,
  site: Pick<Credential, keyof typeof MUST_AGREE>,
): Posted {
  const form = typeof fields === "string" ? { [name]: fields } : fields;
  const value = readField(form, name);
  if (!value) throw new ClipahaError("invalid-input", NOT_HASHED, { field: name });
  if (typeof value !== "string") throw invalidInput(name, "is missing or not text");

  if (value.startsWith(CREDENTIAL_PREFIX)) {
    const credential = readCredential(value.trimEnd(), name);
    for (const key of ["id", "level", "text"] as const) {
      if (credential[key] !== site[key]) throw madeForAnother(name, MUST_AGREE[key]);
    }
    return credential;
  }
  const hash = value.trim().toLowerCase();
  if (!/^[\da-f]{64}$/.test(hash)) throw invalidInput(name, "must be 64 hex digits");
  // A form that posts the bare hash may say its level beside it.
  const level = readField(form, `${name}_level`);
  if (level && level !== site.level) throw madeForAnother(name, "level");
  return { ...site, hash, previous: new Map(), aliases: new Map() };
}

/** A JSON body can be null, and Express has no body for a request that is not a form. */
function readField(form: Exclude<SubmittedFields, string>, name: string): unknown {
  const properties: Record<string, unknown> = form ?? {};
  return typeof properties.get === "function"
    ? (form as { get(name: string): unknown }).get(name)
    : properties[name];
}
