// The content script proper, which the loader imports once a page shows an opted-in form.
import { createAttacher } from "../../lib/form/attach.ts";
import { isOptedIn } from "../../lib/form/discovery.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import type {
  ContentSettings,
  Fill,
  FillResult,
  FormDescription,
  FrameCommand,
} from "../messages/content.ts";
import { autofill } from "./autofill.ts";
import { tell } from "./background.ts";
import { currentPasswordInput, describe, DOCUMENT, hasFocus } from "./describe.ts";
import { showFieldButton } from "./field-button.ts";
import { keepAwake } from "./keep-awake.ts";
import { provider } from "./provider.ts";
import { refusalOf } from "./release.ts";
import { servePage } from "./serve-page.ts";

const attacher = createAttacher(provider);
const known = new WeakSet<HTMLFormElement>();
/** By the number that the background knows them by. Weak, as a page may make forms without end. */
const forms: WeakRef<HTMLFormElement>[] = [];
let lastFocused = 0;
let fieldButton: AbortController | undefined;

function announce(): Promise<ContentSettings | undefined> {
  return tell({ type: "form-found", document: DOCUMENT });
}

async function onFocus(form: HTMLFormElement, index: number): Promise<void> {
  lastFocused = index;
  const settings = await announce();
  if (!hasFocus(form)) return;
  fieldButton?.abort();
  const input = currentPasswordInput(form);
  if (!settings?.fieldButton || !input || !describe(form, index)) return;
  fieldButton = new AbortController();
  showFieldButton(form, input, fieldButton.signal);
}

/** Handles the form unless the page's script does, and tells the background that it is there. */
export async function adopt(form: HTMLFormElement): Promise<void> {
  if (!isOptedIn(form)) return;
  attacher.attach(form);
  if (known.has(form)) return;
  known.add(form);
  const index = forms.push(new WeakRef(form)) - 1;
  servePage(form);
  const view = unclobbered(form);
  view.addEventListener("focusin", () => void onFocus(form, index));
  view.addEventListener("focusout", ({ relatedTarget }) => {
    if (!view.contains(relatedTarget as Node | null)) fieldButton?.abort();
  });
  await (hasFocus(form) ? onFocus(form, index) : announce());
}

export function onSubmit(event: Event): void {
  if (isOptedIn(event.target)) void adopt(event.target);
  attacher.onSubmit(event);
}

function describeAt(index: number): FormDescription | null {
  const form = forms[index]?.deref();
  return form ? describe(form, index) : null;
}

/** The form that has the focus, or else the best to sign in with: the last focused, then the first. */
function describeFrame(): FormDescription | null {
  const all = [lastFocused, ...forms.keys()].flatMap((index) => describeAt(index) ?? []);
  return all.find((form) => form.focused) ?? all.find((form) => form.fillable) ?? all[0] ?? null;
}

async function fill(command: Fill): Promise<FillResult> {
  const form = forms[command.form]?.deref();
  if (!form) return "changed";
  const refusal = refusalOf(command, describe(form, command.form));
  if (refusal) return refusal;
  await autofill(form, command);
  return "filled";
}

// Only the extension itself can send to a content script.
chrome.runtime.onMessage.addListener((command: FrameCommand, _sender, respond) => {
  if (command.type === "describe") respond(describeFrame());
  if (command.type === "fill") void fill(command).then(respond);
  return command.type === "fill";
});

keepAwake(() => describeFrame()?.fillable === true);

addEventListener("pageshow", (event) => {
  if (event.persisted) void announce();
});
