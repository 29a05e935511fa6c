// From what a form holds to the fields that it posts in place of its passwords.
import { challenge } from "../proof/challenge.ts";
import {
  canonicalUsername,
  ClipahaError,
  invalidInput,
  type Purpose,
  writeCredential,
} from "../scheme/index.ts";
import { typedAddresses, typedText } from "./addresses.ts";
import { hashName } from "./controls.ts";
import { fire } from "./dom.ts";
import { type Fields, setFields } from "./form-data.ts";
import { type Hashed, type HashPlan, planHashes } from "./hashes.ts";
import type { Markup, PasswordField } from "./markup.ts";
import { judgePassword } from "./policy.ts";
import type { Provider, Submission } from "./provider.ts";
import type { TypedHasher } from "./typed-hasher.ts";

export interface Job {
  form: HTMLFormElement;
  markup: Markup;
  provider: Provider;
  hasher: TypedHasher;
  /** Where the form is going. */
  action: string;
  signal: AbortSignal;
  onProgress: (fraction: number) => void;
}

export interface Prepared {
  fields: Fields;
  /** What the extension is told once the form goes. */
  submission: Submission;
  mark?: string;
}

/** All the hashes of one password. */
interface PasswordHashes {
  field: PasswordField;
  hash: string;
  previous: Record<string, string>;
  aliases: { username: string; hash: string }[];
}

export function fillRefused(): ClipahaError {
  const message = "This form did not take the password that Clipaha filled in. Type it instead.";
  return new ClipahaError("failed", message, { field: "password", key: "fill-refused" });
}

/** The username's field. An input without a name posts nothing, unless `fallback` names it. */
export function usernameField(
  { username, typedUsername, text }: Markup,
  fallback?: string,
): Fields {
  const name = username?.name ?? fallback;
  if (!username || !name) return {};
  const typed = typedText(username.input);
  return { [name]: typedUsername ? typed : canonicalUsername(typed, text) };
}

/** The hashes that the extension has filled for a password whose input is empty, if any. */
async function filledHashes(job: Job, plan: HashPlan, purpose: Purpose): Promise<Hashed[]> {
  const found: Hashed[] = [];
  for (const { password, ...identity } of plan[purpose]) {
    if (password) break;
    const hash = await job.provider.filled(job.form, identity, job.action, purpose === "new");
    if (hash) found.push({ ...identity, hash });
    else if (found.length === 0) break;
    // A saved account has no hashes at previous levels, and needs none. An alias needs its own.
    else if (identity.level === plan.identity.level) throw fillRefused();
  }
  return found;
}

function group(field: PasswordField | undefined, hashes: Hashed[]): PasswordHashes | undefined {
  const [main, ...others] = hashes;
  if (!field || !main) return;
  const grouped: PasswordHashes = { field, hash: main.hash, previous: {}, aliases: [] };
  for (const { username, level, hash } of others) {
    if (username === main.username) grouped.previous[level] = hash;
    else grouped.aliases.push({ username, hash });
  }
  return grouped;
}

/** Takes each password's hashes from the extension's fill, or else from what is typed. */
async function collectHashes(job: Job) {
  const { form, markup, provider, signal } = job;
  const started = performance.now();
  let plan = planHashes(markup);
  if (markup.repeats.some(({ input }) => input.value !== markup.next?.input.value)) {
    const options = { field: "password", key: "passwords-differ" };
    throw new ClipahaError("invalid-input", "The new passwords differ.", options);
  }
  const next = await filledHashes(job, plan, "new");
  if (next.length > 0) plan = planHashes(markup, true);
  const current = await filledHashes(job, plan, "current");
  // A new password beside a current one is optional, as in "leave it empty to keep the current one".
  const [required, filled] = markup.current ? [plan.current, current] : [plan.new, next];
  if (!required[0]?.password && filled.length === 0) throw invalidInput("password", "is empty");

  const newPassword = plan.new[0]?.password;
  if (markup.rules && newPassword) {
    const known = [markup.id, ...plan.new.map(({ username }) => username)];
    await judgePassword(newPassword, markup.rules, known, provider.loadStrength);
  }
  signal.throwIfAborted();
  const { engine, threads, ...typed } = await job.hasher.hash(plan, job.onProgress);
  signal.throwIfAborted();
  fire(form, "hashed", { engine, threads, milliseconds: Math.round(performance.now() - started) });
  return {
    plan,
    current: group(markup.current, [...current, ...typed.current]),
    next: group(markup.next, [...next, ...typed.new]),
  };
}

/** A field for the hash, one for each previous level, and one for the plaintext. */
function bareFields({ field, hash, previous }: PasswordHashes): Fields {
  const fields = { [field.name]: hash };
  for (const [level, lower] of Object.entries(previous)) fields[`${field.name}_${level}`] = lower;
  if (field.plaintext && field.input.value) fields[field.plaintext] = field.input.value;
  return fields;
}

/** One string, which a new password's repeats post too. */
function credentialFields(markup: Markup, plan: HashPlan, password: PasswordHashes): Fields {
  const { field, ...hashes } = password;
  const isNew = field === markup.next;
  const credential = writeCredential({
    ...plan.identity,
    ...hashes,
    purpose: isNew ? "new" : "current",
    plaintext: field.plaintext && (isNew || !plan.hasMoved) ? field.input.value : undefined,
  });
  const repeats = isNew ? markup.repeats.flatMap((repeat) => hashName(repeat) || []) : [];
  return Object.fromEntries([field.name, ...repeats].map((name) => [name, credential]));
}

/** Rejects with a `ClipahaError` if the form cannot be sent, and with the reason of the signal. */
export async function prepareFields(job: Job): Promise<Prepared> {
  const { form, markup, provider, signal } = job;
  const { plan, current, next } = await collectHashes(job);
  const { identity, mark } = plan;
  const fields = { ...typedAddresses(form), ...usernameField(markup) };

  if (markup.proof) {
    const prove = markup.proof.name === "challenge" ? challenge : await provider.loadSpake2plus();
    const others = new FormData(form);
    setFields(others, fields);
    const proof = await prove({
      id: identity.id,
      username: identity.username,
      endpoint: markup.proof.endpoint,
      current: current && { name: current.field.name, hash: current.hash },
      next: next && { name: next.field.name, hash: next.hash },
      fields: others,
      signal,
      fetch: (...request) => fetch(...request),
    });
    Object.assign(fields, proof);
  } else {
    for (const password of [current, next].filter((each) => !!each)) {
      const own = markup.format ? credentialFields(markup, plan, password) : bareFields(password);
      Object.assign(fields, own);
    }
  }

  const { hash, aliases } = (next ?? current) as PasswordHashes;
  const submission: Submission = { ...identity, hash };
  if (aliases.length > 0) submission.aliases = aliases;
  if (markup.typedUsername && markup.username)
    submission.spelling = typedText(markup.username.input);
  return { fields, submission, mark };
}
