// The content script proper, which the loader imports once a page shows an opted-in form.
import { passwordControls } from "../../lib/form/controls.ts";
import { formOf, isOptedIn } from "../../lib/form/discovery.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { translate } from "../../lib/form/texts.ts";
import de from "../../lib/locales/de.ts";
import es from "../../lib/locales/es.ts";
import fr from "../../lib/locales/fr.ts";
import ja from "../../lib/locales/ja.ts";
import { refusalOf } from "../decision.ts";
import type {
  ContentSettings,
  Fill,
  FillResult,
  FormDescription,
  FrameCommand,
} from "../messages/content.ts";
import { autofill, forgetFills } from "./autofill.ts";
import { tell } from "./background-client.ts";
import { attacher } from "./content-provider.ts";
import { currentPasswordControl, describe, DOCUMENT, hasFocus } from "./describe.ts";
import { showFieldButton } from "./field-button.ts";
import { keepAwake } from "./keep-awake.ts";
import { compareSpeed, servePage } from "./serve-page.ts";

const known = new WeakSet<HTMLFormElement>();
/** The background names a form by its index here. Weak, since a page may make forms endlessly. */
const forms: WeakRef<HTMLFormElement>[] = [];
let lastFocused = 0;
let fieldButton: AbortController | undefined;

async function announce(): Promise<ContentSettings | undefined> {
  const settings = await tell<ContentSettings | null>({ type: "form-found", document: DOCUMENT });
  if (settings) compareSpeed(settings.allCores);
  return settings ?? undefined;
}

async function onFocus(form: HTMLFormElement, index: number): Promise<void> {
  lastFocused = index;
  const settings = await announce();
  if (!hasFocus(form)) return;
  fieldButton?.abort();
  const input = (currentPasswordControl(form) ?? passwordControls(form)[0])?.input;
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
  const form = formOf(event);
  if (!form) return;
  void adopt(form);
  attacher.onEvent(event);
}

function describeAt(index: number): FormDescription | null {
  const form = forms[index]?.deref();
  return form ? describe(form, index) : null;
}

/**
 * Describes the focused form, or else one that can be filled, or else any. The form that last had
 * the focus is tried first.
 */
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
  if (command.type === "forget") forgetFills();
  if (command.type === "fill") void fill(command).then(respond);
  return command.type === "fill";
});

keepAwake(() => {
  const form = describeFrame();
  return !!form && (form.fillable || !!form.usernameOnly);
});

translate({ de, es, fr, ja }[chrome.i18n.getMessage("language")] ?? {});

addEventListener("pageshow", (event) => {
  if (event.persisted) void announce();
});
