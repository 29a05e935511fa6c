import { challenge } from "../proof/challenge.ts";
import type { Hashes } from "./hashes.ts";
import type { Markup } from "./markup.ts";
import type { Provider } from "./provider.ts";

export type Fields = Record<string, string>;

export function setFields(data: FormData, fields: Fields): void {
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
}

/**
 * Resolves to what the form submits in place of what was typed: the canonical username, and either
 * a proof or the hashes with any plaintext asked for. Rejects as the proof does.
 */
export async function submittedFields(
  form: HTMLFormElement,
  markup: Markup,
  { login, current, next, fields: hashes }: Hashes,
  provider: Provider,
  signal: AbortSignal,
): Promise<Fields> {
  const fields: Fields = {};
  if (markup.username?.name) fields[markup.username.name] = login.username;
  if (!markup.proof) {
    for (const field of [markup.current, markup.next]) {
      if (field?.plaintext && field.input.value) fields[field.plaintext] = field.input.value;
    }
    return { ...fields, ...hashes };
  }
  const { name, endpoint } = markup.proof;
  const prove = name === "challenge" ? challenge : await provider.loadSpake2plus();
  const others = new FormData(form);
  setFields(others, fields);
  const proof = await prove({
    id: login.id,
    username: login.username,
    endpoint,
    current,
    next,
    fields: others,
    signal,
    fetch: (...request) => fetch(...request),
  });
  return { ...fields, ...proof };
}
