import { challenge } from "../proof/challenge.ts";
import { type Fields, setFields } from "./form-data.ts";
import type { Hashes } from "./hashes.ts";
import type { Markup } from "./markup.ts";
import type { Provider } from "./provider.ts";

/**
 * Resolves to what the form submits in place of what was typed: the canonical username, and either
 * a proof or the hashes with any plaintext asked for. Rejects as the proof does.
 */
export async function submittedFields(
  form: HTMLFormElement,
  markup: Markup,
  { identity, current, next, fields: hashes }: Hashes,
  provider: Provider,
  signal: AbortSignal,
): Promise<Fields> {
  const fields: Fields = {};
  if (markup.username?.name) fields[markup.username.name] = identity.username;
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
    id: identity.id,
    username: identity.username,
    endpoint,
    current,
    next,
    fields: others,
    signal,
    fetch: (...request) => fetch(...request),
  });
  return { ...fields, ...proof };
}
