import { button, type Child, fill, h, uniqueId } from "../parts/dom.ts";
import { form, problemOf } from "../parts/forms.ts";
import { hint } from "../parts/notes.ts";
import { explain, type Key, t } from "../parts/text.ts";
import type { Outcome } from "../../messages/index.ts";

export function section(id: string, title: Key, ...content: Child[]): HTMLElement {
  const heading = h("h2", { id: `${id}-title`, tabindex: "-1" }, t(title));
  return h(
    "section",
    { id, "aria-labelledby": heading.id },
    heading,
    h("div", { class: "panel" }, content),
  );
}

/** Words on one side, a control on the other. */
export function row(title: Child, detail: Child, ...controls: Child[]): HTMLElement {
  return h(
    "div",
    { class: "row" },
    h("div", { class: "words" }, h("div", {}, title), detail && hint(detail)),
    controls,
  );
}

/** A row whose title is the label of its control. */
export function labelledRow(label: Key, detail: Key, control: HTMLElement): HTMLElement {
  control.id = uniqueId();
  const description = h("span", { id: uniqueId() }, t(detail));
  control.setAttribute("aria-describedby", description.id);
  return row(h("label", { for: control.id }, t(label)), description, control);
}

export const toast = h("div", { class: "toast", role: "status" });
let toastTimer: ReturnType<typeof setTimeout> | undefined;
const TOAST_MS = 8000;

export function announce(message: string): void {
  fill(toast, h("p", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(toast), TOAST_MS);
}

/** Says that a change was made, or why it was not. Returns whether it was. */
export function announceOutcome(outcome: Outcome<unknown>, done: Key): boolean {
  announce(outcome.ok ? t(done) : explain(outcome.error));
  return outcome.ok;
}

export interface Dialog {
  cancel: HTMLElement;
  /** Closes the dialog and says so if the request worked. Passes the outcome on. */
  finish<Value>(outcome: Outcome<Value>, done: Key): Outcome<Value>;
  close(): void;
}

/** Opens a modal dialog. It leaves the page when it closes, and so does any passphrase in it. */
export function openDialog(title: Key, build: (dialog: Dialog) => Child): void {
  const heading = h("h2", { id: uniqueId() }, t(title));
  const element = h("dialog", { "aria-labelledby": heading.id });
  const close = () => element.close();
  const cancel = button(t("cancel"), close);
  const content = build({
    cancel,
    close,
    finish(outcome, done) {
      if (outcome.ok) {
        close();
        announce(t(done));
      }
      return outcome;
    },
  });
  fill(element, h("div", { class: "stack" }, heading, content));
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  (element.querySelector("input") ?? cancel).focus();
}

interface Confirmation {
  title: Key;
  text: Child;
  label: Key;
  done: Key;
  request: () => Promise<Outcome<unknown>>;
}

/** Asks before something is lost for good. */
export function confirmLoss({ title, text, label, done, request }: Confirmation): void {
  openDialog(title, (dialog) => [
    text,
    form({
      fields: [],
      label,
      danger: true,
      beside: dialog.cancel,
      submit: async () => problemOf(dialog.finish(await request(), done)),
    }),
  ]);
}
