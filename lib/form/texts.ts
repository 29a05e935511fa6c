// Translation. Each English text stands where it is used, beside its key, so that the texts of a
// file that is loaded on demand add nothing to clipaha.js.

/** docs/forms.md says when each is shown. Some hold one placeholder, such as `{field}`. */
export type TextKey =
  | "progress"
  | "cancel"
  | "aborted"
  | "failed"
  | "out-of-memory"
  | "unsupported"
  | "not-loaded"
  | "username-empty"
  | "username-invalid"
  | "password-empty"
  | "password-invalid"
  | "password-wrong"
  | "passwords-differ"
  | "password-short"
  | "password-pattern"
  | "password-weak"
  | "fill-refused"
  | "address-spelling"
  | "form-unsupported"
  | "form-changed"
  | "form-expired"
  | "form-foreign"
  | "throttled"
  | "site-silent"
  | "site-refused"
  | "site-unproven"
  | "device-silent"
  | "device-busy"
  | "device-refused"
  | "extension-silent";

export type Texts = Record<TextKey, string>;

const translations: Partial<Record<string, string>> = {};

/** Replaces the texts that the library shows, by key. A text that is not given stays as it was. */
export function translate(texts: Partial<Texts>): void {
  Object.assign(translations, texts);
}

export function translated(key: string, english: string, value = ""): string {
  const text = translations[key];
  return typeof text === "string"
    ? text.replace(/{(field|length|address)}/g, () => value)
    : english;
}
