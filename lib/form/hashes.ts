import type { RunOptions } from "../argon2/index.ts";
import type { NamedHash } from "../proof/proof.ts";
import {
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  ClipahaError,
  invalidInput,
  type Level,
} from "../scheme/index.ts";
import { fire } from "./dom.ts";
import type { Markup, PasswordField } from "./markup.ts";
import { fromExtension, type Login, type Provider } from "./provider.ts";

export interface Hashes {
  login: Login;
  current?: NamedHash;
  next?: NamedHash;
  /** Every hash by its field's name, those at previous levels too. */
  fields: Record<string, string>;
}

/**
 * Hashes the form's passwords, for a submission to `action`, and fires `clipaha:hashed`. All text
 * is checked before the first hash starts. Rejects with a `ClipahaError`.
 */
export async function hashPasswords(
  form: HTMLFormElement,
  markup: Markup,
  action: string,
  provider: Provider,
  { signal, onProgress }: Required<Omit<RunOptions, "threads">>,
): Promise<Hashes> {
  const started = performance.now();
  const { level, text, current, next, repeats } = markup;
  const id = canonicalId(markup.id);
  if (!markup.username)
    throw invalidInput("username", 'needs an input with autocomplete="username"');
  const login = { id, username: canonicalUsername(markup.username.value, text), level, text };
  if (repeats.some(({ value }) => value !== next?.input.value)) {
    throw new ClipahaError("invalid-input", "The new passwords differ.", { field: "password" });
  }

  const fields: Record<string, string> = {};
  const jobs: [name: string, password: string, level: Level][] = [];
  const plan = (name: string, typed: string, at: Level) =>
    jobs.push([name, canonicalPassword(typed, text), at]);
  if (current) {
    for (const at of [level, ...markup.previousLevels]) {
      const name = at === level ? current.name : `${current.name}_${at}`;
      const typed = current.input.value;
      const filled = !typed && (await provider.filled(form, { ...login, level: at }, action));
      if (filled) fields[name] = filled;
      // A saved account has no hashes at previous levels, and its owner needs none.
      else if (typed || at === level) plan(name, typed, at);
    }
  }
  // Account pages leave the new password optional: "leave it empty to keep the current one".
  if (next && (next.input.value || !current)) plan(next.name, next.input.value, level);

  let result = fromExtension("");
  for (const [index, [name, password, at]] of jobs.entries()) {
    result = await provider.hash(
      form,
      { ...login, password, level: at },
      { signal, onProgress: (fraction) => onProgress((index + fraction) / jobs.length) },
    );
    fields[name] = result.hash;
  }
  signal.throwIfAborted();
  const milliseconds = Math.round(performance.now() - started);
  fire(form, "hashed", { engine: result.engine, threads: result.threads, milliseconds });

  const named = (field?: PasswordField) => {
    const hash = field && fields[field.name];
    return hash ? { name: field.name, hash } : undefined;
  };
  return { login, current: named(current), next: named(next), fields };
}
