import { ClipahaError } from "../scheme/index.ts";
import { isOptedIn } from "./discovery.ts";
import { effectiveAction, type Submitter, unclobbered } from "./dom.ts";
import { type Fields, setFields, submittedFields } from "./fields.ts";
import { hashPasswords } from "./hashes.ts";
import { credentialInputs, freshness, removePasswords } from "./inputs.ts";
import { type Markup, readMarkup } from "./markup.ts";
import { requirePost, requirePostButton } from "./post-only.ts";
import type { Provider } from "./provider.ts";
import { clearError, type Progress, showError, showProgress } from "./status.ts";
import { createWarming } from "./warming.ts";

/** One press of the submit button, from the hashing until its fields go stale. */
interface Attempt {
  controller: AbortController;
  /** Whether the form still says what was hashed. */
  isFresh: () => boolean;
  /** Set while hashing. */
  progress?: Progress;
  /** Set once hashed. */
  fields?: Fields;
  /** Set while the submit event is being replayed, and called when it arrives. */
  onReplay?: (event: SubmitEvent) => void;
}

/**
 * Takes charge of a form, and returns the listener for its submit events. That listener holds each
 * event back from the page, hashes, and submits again with the hash in the form's data.
 */
export function controlForm(
  form: HTMLFormElement,
  provider: Provider,
): (event: SubmitEvent) => void {
  const view = unclobbered(form);
  const warming = createWarming(form, provider);
  const ours = () => isOptedIn(form) && provider.claim(form);
  let attempt: Attempt | undefined;
  let replayed: Event | undefined;

  function end(error?: unknown) {
    const ended = attempt;
    attempt = undefined;
    ended?.progress?.remove();
    ended?.controller.abort();
    if (error) showError(form, error);
  }

  function cancel() {
    end(attempt?.progress && new ClipahaError("aborted", "Cancelled."));
  }

  async function submit(own: Attempt, markup: Markup, submitter: Submitter) {
    const { signal } = own.controller;
    const action = effectiveAction(form, submitter);
    const progress = showProgress(form, () => {
      cancel();
      // The focus would otherwise be lost with the Cancel button.
      (markup.current ?? markup.next)?.input.focus();
    });
    own.progress = progress;
    addEventListener("pagehide", cancel, { signal });

    const options = { signal, onProgress: progress.set };
    const hashes = await hashPasswords(form, markup, action, provider, options);
    warming.letGo();
    const fields = await submittedFields(form, markup, hashes, provider, signal);
    // A browser ignores requestSubmit() until the task of the first submit event is over.
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    // An autofilled hash was released for one action only.
    const diverted =
      markup.current?.input.value === "" && effectiveAction(form, submitter) !== action;
    if (!own.isFresh() || diverted || (submitter && submitter.form !== form)) {
      throw new ClipahaError("failed", "Nothing was sent, because the form changed. Try again.");
    }
    // Pages disable the button against a second click, which would drop it from the data.
    if (submitter?.name && submitter.matches(":disabled")) fields[submitter.name] = submitter.value;

    progress.remove();
    own.progress = undefined;
    own.fields = fields;
    own.onReplay = (event) => {
      const kept = hashes.next ?? hashes.current;
      if (kept) provider.submitted(form, hashes.login, kept.hash);
      requirePost(form, event, signal, end);
    };
    const before = replayed;
    view.requestSubmit(submitter);
    own.onReplay = undefined;
    // No event means that the form has become invalid meanwhile, which the browser points out.
    if (replayed === before) end();
  }

  function onSubmit(event: SubmitEvent) {
    if (event === replayed || !ours()) return;
    if (attempt?.onReplay) {
      replayed = event;
      attempt.onReplay(event);
      return;
    }
    if (!attempt?.progress && !start(event.submitter as Submitter)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** Returns false for a submission with nothing to hash, such as a step that asks only who you are. */
  function start(submitter: Submitter): boolean {
    end();
    clearError(form);
    try {
      const markup = readMarkup(form, submitter);
      if (!markup.current && !markup.next) return false;
      requirePostButton(submitter);
      const own = (attempt = { controller: new AbortController(), isFresh: freshness(form) });
      submit(own, markup, submitter).catch((error: unknown) => {
        if (attempt === own) end(error);
      });
    } catch (error) {
      end(error);
    }
    return true;
  }

  function onFormData({ formData }: FormDataEvent) {
    if (!ours()) return;
    removePasswords(form, formData);
    // A submit handler may empty the password input before the browser collects the data.
    if (attempt?.fields && (attempt.onReplay ?? attempt.isFresh())) {
      setFields(formData, attempt.fields);
    }
  }

  function onInput(event: Event) {
    if (attempt?.onReplay || !ours()) return;
    const isCredential = credentialInputs(form).includes(event.target as HTMLInputElement);
    // A one-time code may be typed while the hash is on its way.
    if (isCredential || !attempt?.progress) cancel();
    if (isCredential && event.isTrusted) warming.typed();
  }

  view.addEventListener("formdata", onFormData, true);
  view.addEventListener("input", onInput, true);
  view.addEventListener("reset", () => attempt?.onReplay ?? cancel(), true);
  return onSubmit;
}
