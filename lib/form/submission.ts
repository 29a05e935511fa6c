// One form's submissions. Whatever sets one off (a click, a submit event, form.submit() or
// credentials()) waits until the form's fields are prepared, and then goes ahead as it would have.
import { ClipahaError } from "../scheme/index.ts";
import { followAddresses, typedAddresses, typedText } from "./addresses.ts";
import {
  ALIAS,
  aliasControls,
  credentialControls,
  happenedIn,
  matches,
  passwordControls,
  usernameControl,
} from "./controls.ts";
import { isOptedIn } from "./discovery.ts";
import {
  defaultButton,
  effectiveAction,
  isSubmitButton,
  type Submitter,
  unclobbered,
} from "./dom.ts";
import { createEarlyWork, type EarlyWork } from "./early.ts";
import {
  addStandIns,
  type Fields,
  nameKeeper,
  nameOf,
  removeStandIns,
  replacePasswords,
} from "./form-data.ts";
import { forgetSpentMark, spendMark } from "./marks.ts";
import { type Markup, readMarkup } from "./markup.ts";
import { requirePost, requirePostButton } from "./post-only.ts";
import { prepareFields, usernameField } from "./prepare.ts";
import type { Provider } from "./provider.ts";
import { clearMessage, explainError, type ProgressBar, showError, showProgress } from "./status.ts";
import { TypedHasher } from "./typed-hasher.ts";

/** One press of the submit button, from the hashing until its fields go stale. */
interface SubmitAttempt {
  controller: AbortController;
  markup: Markup;
  /** Whether the form still says what was hashed, and an autofilled one still goes where it did. */
  isFresh: (submitter?: Submitter) => boolean;
  /** Resolves to the fields, or rejects if the attempt ends without them. */
  outcome?: Promise<Fields>;
  /** Set while the fields are being prepared. */
  progress?: ProgressBar;
  /** Set once the fields are ready. */
  fields?: Fields;
  guardMethod?: (event: SubmitEvent) => void;
  /** The page's submit handlers are running, and may empty the inputs before the data is read. */
  isLeaving?: boolean;
  /** The fields were good for one request, as a proof is, and have been sent. */
  isSpent?: boolean;
}

export interface FormController {
  early: EarlyWork;
  /** Takes the form's events before the page's handlers do, since those may collect or send it. */
  onEvent(event: Event): void;
  /** Stands in for `form.submit()`, and calls `submit` when the form may go. */
  submit(submit: () => void): void;
  credentials(signal?: AbortSignal): Promise<Fields>;
  /** Gives up the form's work to the page's script, with the fields if they are ready. */
  handOver(): Fields | undefined;
}

function cancelled(): ClipahaError {
  return new ClipahaError("aborted", "Cancelled. Nothing was sent.");
}

/**
 * Returns a function that says whether the hash's inputs are still as they are at this call. It
 * compares values, because a script can change them without firing an event.
 */
function freshness(form: HTMLFormElement): () => boolean {
  const watched = credentialControls(form);
  const { dataset } = unclobbered(form);
  const read = () =>
    JSON.stringify([
      [dataset.clipaha, dataset.clipahaLevel, dataset.clipahaText, dataset.clipahaFormat],
      aliasControls(form).length,
      watched.map((each) => [typedText(each.input), matches(each, "[data-clipaha-plaintext]")]),
    ]);
  const before = read();
  return () => read() === before;
}

export function controlForm(form: HTMLFormElement, provider: Provider): FormController {
  const view = unclobbered(form);
  const hasher = new TypedHasher(form, provider);
  const early = createEarlyWork(form, provider, hasher, () => !!attempt?.progress);
  const ours = () => isOptedIn(form) && provider.claim(form);
  const withholdNames = nameKeeper(form, ours);
  let attempt: SubmitAttempt | undefined;
  let lastEvent: Event | undefined;
  let isClicking = false;
  let isFilled = false;

  function end(error?: unknown) {
    const ended = attempt;
    attempt = undefined;
    if (ended?.progress) {
      ended.progress.remove();
      hasher.stop();
      early.releaseMemory();
    }
    ended?.controller.abort(error);
    if (ended) removeStandIns(form);
    if (error) showError(form, error);
  }

  /** Ends the attempt, and says so if the user was waiting for it. */
  function interrupt() {
    forgetSpentMark();
    end(attempt?.progress && cancelled());
  }

  /** Ends the attempt and the early work, and forgets what was hashed. */
  function cancel() {
    early.standBack();
    early.releaseMemory();
    hasher.keepOnly([]);
    interrupt();
  }

  function readyFields(submitter?: Submitter): Fields | undefined {
    return !attempt?.isSpent && attempt?.isFresh(submitter) ? attempt.fields : undefined;
  }

  async function prepare(own: SubmitAttempt, submitter: Submitter): Promise<Fields> {
    const { signal } = own.controller;
    const action = effectiveAction(form, submitter);
    const handedOver = await provider.prepared?.(form);
    const onProgress = (fraction: number) => own.progress?.set(fraction);
    const job = { form, markup: own.markup, provider, hasher, action, signal, onProgress };
    const made = handedOver ? undefined : await prepareFields(job);
    early.releaseMemory();
    // A browser ignores requestSubmit() until the task of the first submit event is over.
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    // A button component may create a real button only for the moment of its click. Losing that
    // button matters only if it had a different action from the form's.
    const lostButton = submitter && submitter.form !== form && effectiveAction(form) !== action;
    if (!own.isFresh() || lostButton) {
      hasher.keepOnly([]);
      const message = "Nothing was sent, because the form changed. Try again.";
      throw new ClipahaError("failed", message, { key: "form-changed" });
    }

    const fields = { ...handedOver, ...made?.fields };
    own.progress?.remove();
    own.progress = undefined;
    own.fields = { ...fields };
    // Pages disable the button against a second click, which would drop it from the data.
    if (submitter?.name && !canClick(submitter)) own.fields[submitter.name] = submitter.value;
    own.guardMethod = requirePost(form, signal, end);
    addStandIns(form, own.fields);
    if (made) {
      spendMark(made.mark, () => (own.isSpent = true));
      provider.submitted(form, made.submission);
    }
    // credentials() gives the username even if its input has no name to be posted under.
    return { ...usernameField(own.markup, "username"), ...fields };
  }

  /** Starts an attempt, unless there is nothing to hash, as in a step that asks only for a name. */
  function start(submitter: Submitter): SubmitAttempt | undefined {
    end();
    clearMessage(form);
    early.standBack();
    const markup = readMarkup(form, submitter);
    const password = (markup.current ?? markup.next)?.input;
    if (!password) return;
    requirePostButton(submitter);

    const isUnchanged = freshness(form);
    // An autofilled hash is released for one action only.
    const releasedFor = !password.value && effectiveAction(form, submitter);
    const own: SubmitAttempt = {
      controller: new AbortController(),
      markup,
      isFresh: (by = submitter) =>
        !!own.isLeaving ||
        (isUnchanged() && (!releasedFor || releasedFor === effectiveAction(form, by))),
      progress: showProgress(form, () => {
        cancel();
        // The focus would otherwise be lost with the Cancel button.
        password.focus();
      }),
    };
    attempt = own;
    own.outcome = new Promise((resolve, reject) => {
      const { signal } = own.controller;
      signal.addEventListener("abort", () => reject(signal.reason as Error));
      addEventListener("pagehide", cancel, { signal });
      prepare(own, submitter).then(resolve, (error: unknown) => attempt === own && end(error));
    });
    return own;
  }

  /** Returns whether a submission has to wait. If so, `resume` is called once it can go ahead. */
  function mustWait(submitter: Submitter, resume: () => void): boolean {
    if (attempt?.progress) return true;
    try {
      // The fields may be ready from an earlier event, as when a captcha submits a second time.
      if (readyFields(submitter)) {
        requirePostButton(submitter);
        return false;
      }
      return !!start(submitter)?.outcome?.then(resume, () => undefined);
    } catch (error) {
      end(error);
      return true;
    }
  }

  function leave(event?: SubmitEvent) {
    const own = attempt;
    if (!own) return;
    own.isLeaving = true;
    if (event) own.guardMethod?.(event);
    setTimeout(() => {
      own.isLeaving = false;
      own.isSpent ||= !!own.markup.proof && !event?.defaultPrevented;
    });
  }

  function canClick(button: NonNullable<Submitter>): boolean {
    return button.form === form && !button.matches(":disabled");
  }

  function requestSubmit(submitter: Submitter) {
    view.requestSubmit(submitter?.form === form ? submitter : null);
  }

  function click(button: NonNullable<Submitter>) {
    isClicking = true;
    if (canClick(button)) button.click();
    else requestSubmit(button);
    isClicking = false;
  }

  /**
   * Many pages send the form from a click handler, so a click on the sign-in button waits too. It
   * does not wait if the form is incomplete, since that handler may complete or validate it.
   */
  function clickMustWait(button: NonNullable<Submitter>): boolean {
    const isComplete = credentialControls(form).every(
      (control) => control.input.value || matches(control, ALIAS),
    );
    return (
      button === defaultButton(form) &&
      (isComplete || isFilled) &&
      !view.matches(":invalid") &&
      mustWait(button, () => click(button))
    );
  }

  function onEvent(event: Event) {
    if (event === lastEvent) return;
    lastEvent = event;
    const button = event.type === "click" ? event.composedPath().find(isSubmitButton) : undefined;
    const isPress = !isClicking && (button ?? (event as KeyboardEvent).key === "Enter");
    // Each press starts afresh, so that it gets a new proof and the extension's latest fill.
    if (isPress && !attempt?.progress) end();
    if (!ours()) return;
    withholdNames();
    followAddresses(form, event, !!isPress);

    let waits = false;
    if (event.type === "submit") {
      const submitter = (event as SubmitEvent).submitter as Submitter;
      waits = mustWait(submitter, () => requestSubmit(submitter));
      if (!waits) leave(event as SubmitEvent);
    } else if (button && isPress) {
      waits = clickMustWait(button);
    }
    if (!waits) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function submit(nativeSubmit: () => void) {
    // form.submit() skips validation, so like a formnovalidate button it needs no password.
    const hasPassword = isFilled || passwordControls(form).some(({ input }) => input.value !== "");
    if ((attempt ?? hasPassword) && ours() && mustWait(null, () => submit(nativeSubmit))) return;
    leave();
    nativeSubmit();
  }

  /** The fields of the attempt that is running or ready, or else of a new one. */
  async function currentFields(): Promise<Fields> {
    let own = attempt;
    try {
      if (!own?.progress && !readyFields()) own = start(null);
      if (!own) return usernameField(readMarkup(form), "username");
    } catch (error) {
      end(error);
      throw error;
    }
    const fields = await own.outcome;
    own.isSpent ||= !!own.markup.proof;
    return { ...fields };
  }

  async function credentials(signal?: AbortSignal): Promise<Fields> {
    signal?.addEventListener("abort", cancel);
    try {
      if (signal?.aborted) throw cancelled();
      return await currentFields();
    } catch (cause) {
      const explanation = explainError(cause);
      throw new ClipahaError(explanation.code, explanation.message, { ...explanation, cause });
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  function onFormData(event: FormDataEvent) {
    if (!ours()) return;
    let fields = attempt?.fields;
    if (fields && !attempt?.isFresh()) {
      // The stale stand-ins are in the data already. Remove them, and put the typed username back.
      for (const name in fields) event.formData.delete(name);
      end();
      const username = usernameControl(form);
      const name = username && nameOf(username);
      fields = name ? { [name]: username.input.value } : {};
    }
    replacePasswords(form, event, attempt?.fields ?? { ...fields, ...typedAddresses(form) });
  }

  function onInput(event: Event) {
    if (attempt?.isLeaving && !event.isTrusted) return;
    const edited = credentialControls(form).find((control) => happenedIn([control], event));
    if (edited) {
      isFilled = false;
      interrupt();
      if (!ours()) {
        cancel();
        return;
      }
      if (event.isTrusted) early.warmUp();
      early.edited(edited);
    } else if (event.isTrusted && !attempt?.progress) {
      // Another field, such as a one-time code, may be edited while the hash runs. Once the fields
      // are ready an edit ends the attempt, because a proof may have sent the old value already.
      end();
      if (ours()) early.edited();
    }
  }

  // A router may have copied this form from one that held stand-ins, which are stale now.
  if (ours()) removeStandIns(form);
  withholdNames();
  view.addEventListener("formdata", onFormData, true);
  view.addEventListener("input", onInput, true);
  view.addEventListener("reset", () => !attempt?.isLeaving && cancel(), true);
  view.addEventListener("clipaha:filled", () => {
    cancel();
    isFilled = true;
  });
  return {
    early,
    onEvent,
    submit,
    credentials,
    handOver() {
      const fields = readyFields();
      cancel();
      return fields;
    },
  };
}
