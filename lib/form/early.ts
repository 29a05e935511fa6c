// The work that is done while the user types: starting the workers, touching the memory, loading
// the policy, and the hashes themselves. None of it shows until the form is submitted, and a hidden
// page does none of it.
import { type CanonicalInput, DEFAULT_LEVEL, isLevel } from "../scheme/index.ts";
import {
  attributeOf,
  type Control,
  isPassword,
  matches,
  NEW_PASSWORD,
  passwordControls,
} from "./controls.ts";
import { unclobbered } from "./dom.ts";
import { planHashes } from "./hashes.ts";
import { type Markup, readMarkup } from "./markup.ts";
import type { Provider } from "./provider.ts";
import type { TypedHasher } from "./typed-hasher.ts";
import { isHidden, onHidden } from "./visibility.ts";

/** Few passwords are shorter, so a hash at each key before this one would nearly always be wasted. */
const LIKELY_LENGTH = 8;
/** Longer than most gaps between two keys. */
const PAUSE_MS = 500;
/** The least time between two starts. A key that is held down must not use up the extension's limit. */
const RESTART_MS = 125;
/** How long one request for warm memory lasts. A key in its second half makes the next. */
const HOLD_MS = 30_000;

export interface EarlyWork {
  /** Whether hashes start before the form is submitted. */
  hashes: boolean;
  /** Gets ready to hash, and stays so while the user types. */
  warmUp(): void;
  /** A name or a password has changed, or without `control` some other field. */
  edited(control?: Control): void;
  /** The form is being submitted or reset: until the next edit, no hash is started or dropped. */
  standBack(): void;
  releaseMemory(): void;
}

/** The hashes that each password would need if the form went now. None if it would be refused. */
function plannedHashes(form: HTMLFormElement) {
  try {
    const markup = readMarkup(form);
    const plan = planHashes(markup, markup.next?.input.required);
    const planOf = (field: Control | undefined, inputs: CanonicalInput[]) =>
      field && fitsInput(field) ? [{ field, inputs, mayBeWhole: mayBeWhole(field, markup) }] : [];
    return [...planOf(markup.current, plan.current), ...planOf(markup.next, plan.new)];
  } catch {
    // A form that is not complete is no failure yet, and submitting it will say what is wrong.
    return [];
  }
}

function fitsInput(password: Control): boolean {
  const { value, validity } = password.input;
  const minLength = parseInt(attributeOf(password, "minlength") ?? "") || 1;
  return !!value && value.length >= minLength && !validity.patternMismatch;
}

/** Whether the next key may well be Enter. */
function mayBeWhole({ input }: Control, { current, next, repeats }: Markup): boolean {
  const isAnyEmpty = [current, next, ...repeats].some((each) => each?.input.value === "");
  return input.value.length >= LIKELY_LENGTH && !isAnyEmpty;
}

function hasFocus({ input }: Control): boolean {
  return (input.getRootNode() as Partial<DocumentOrShadowRoot>).activeElement === input;
}

/** Holds on to warm memory. A new request overlaps the last, so the memory stays through both. */
function warmMemory(form: HTMLFormElement, provider: Provider) {
  const holds = new Set<AbortController>();
  let renewAt = 0;

  function releaseMemory() {
    for (const hold of holds) hold.abort();
    renewAt = 0;
  }

  function warmUp() {
    const { clipahaLevel: level = DEFAULT_LEVEL, clipahaFormat } = unclobbered(form).dataset;
    if (performance.now() < renewAt || isHidden() || !isLevel(level)) return;
    renewAt = performance.now() + HOLD_MS / 2;
    const hold = new AbortController();
    const timer = setTimeout(() => hold.abort(), HOLD_MS);
    holds.add(hold);
    hold.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      holds.delete(hold);
    });
    onHidden(releaseMemory, hold.signal);
    provider.warm(form, level, hold.signal);
    if (clipahaFormat && passwordControls(form).some((each) => matches(each, NEW_PASSWORD))) {
      // If it does not load, submitting the form will say so.
      provider.loadStrength().catch(() => undefined);
    }
  }

  return { warmUp, releaseMemory };
}

export function createEarlyWork(
  form: HTMLFormElement,
  provider: Provider,
  hasher: TypedHasher,
  isSubmitting: () => boolean,
): EarlyWork {
  /** Aborts at the next edit or submission, which takes over from the last. */
  let lastEdit: AbortController | undefined;
  /** Aborts once the hashes are forgotten. They may outlast a submission, as one that is refused. */
  let keeping: AbortController | undefined;
  let restartAt = 0;

  /** Starts what is missing. A password that is `unfinished` is passed over, unless it may be whole. */
  function hashEarly(unfinished?: Control) {
    if (!work.hashes || isHidden() || !provider.claim(form)) return;
    restartAt = performance.now() + RESTART_MS;
    const inputs = plannedHashes(form)
      .filter(({ field, mayBeWhole }) => mayBeWhole || field.input !== unfinished?.input)
      .flatMap(({ inputs }) => inputs);
    hasher.hashEarly(inputs).catch(() => undefined);
  }

  function forget() {
    if (isSubmitting()) return;
    keeping?.abort();
    keeping = undefined;
    work.standBack();
    hasher.keepOnly([]);
  }

  const work: EarlyWork = {
    ...warmMemory(form, provider),
    hashes: true,
    edited(control) {
      work.standBack();
      hasher.keepOnly(plannedHashes(form).flatMap(({ inputs }) => inputs));
      const { signal } = (lastEdit = new AbortController());
      if (!keeping) onHidden(forget, (keeping = new AbortController()).signal);
      const after = (delay: number, task: () => void) =>
        setTimeout(() => signal.aborted || task(), delay);
      // Even with no delay, the page's own handlers come first, and may rewrite the value.
      const soon = () => after(restartAt - performance.now(), () => hashEarly(control));
      if (control && !isPassword(control) && hasFocus(control)) {
        control.input.addEventListener("blur", soon, { signal });
      } else {
        soon();
        after(PAUSE_MS, hashEarly);
      }
    },
    standBack: () => lastEdit?.abort(),
  };
  return work;
}
