import type { Failure, Outcome } from "../../messages/index.ts";
import { button, type Child, fill, h, uniqueId } from "./dom.ts";
import { glyph } from "./glyphs.ts";
import { actions, note } from "./notes.ts";
import { explain, type Key, t } from "./text.ts";

export interface Field {
  element: HTMLElement;
  input: HTMLInputElement;
}

export function field(label: Key, type: "text" | "password" | "file" | "search"): Field {
  const id = uniqueId();
  // A spelling service would be sent a password once it is shown.
  const input = h("input", { id, type, autocomplete: "off", spellcheck: "false" });
  const control = h("div", { class: "control" }, input, type === "password" && reveal(input));
  return {
    input,
    element: h("div", { class: "field" }, h("label", { for: id }, t(label)), control),
  };
}

function reveal(input: HTMLInputElement): HTMLElement {
  const toggle = button(
    glyph("eye"),
    () => {
      input.type = input.type === "password" ? "text" : "password";
      toggle.ariaPressed = String(input.type === "text");
    },
    { class: "icon", "aria-label": t("reveal"), "aria-pressed": "false", title: t("reveal") },
  );
  return toggle;
}

/** What went wrong, and the field in which to mend it. */
export interface Problem {
  message: string;
  field?: Field;
}

/** The problem in an outcome, if any. `blame` picks the field at fault. */
export function problemOf(
  outcome: Outcome<unknown>,
  blame?: (failure: Failure) => Field | undefined,
): Problem | undefined {
  return outcome.ok
    ? undefined
    : { message: explain(outcome.error), field: blame?.(outcome.error) };
}

export interface FormOptions {
  /** None may be left empty. */
  fields: Field[];
  label: Key;
  /** The button's label meanwhile, for work that takes a while. */
  busyLabel?: Key;
  danger?: boolean;
  /** Further buttons. */
  beside?: Child;
  submit: () => Promise<Problem | undefined>;
}

/** A form that submits once at a time, and shows a problem beside the fields it is about. */
export function form({ fields, label, busyLabel = label, ...options }: FormOptions): HTMLElement {
  const alert = h("div", { role: "alert", id: uniqueId() });
  const submit = h("button", { class: options.danger ? "danger" : "primary" }, t(label));
  const element = h(
    "form",
    { class: "stack" },
    fields.map((each) => each.element),
    alert,
    actions(submit, options.beside),
  );

  function show(problem?: Problem): void {
    fill(alert, problem && note("error", problem.message));
    for (const each of fields) {
      each.input.ariaInvalid = String(each === problem?.field);
      each.input.setAttribute("aria-describedby", alert.id);
    }
    problem?.field?.input.focus();
    problem?.field?.input.select();
  }

  function setBusy(busy: boolean): void {
    // Not `disabled`, which would drop the keyboard's focus.
    submit.ariaDisabled = String(busy);
    fill(submit, t(busy ? busyLabel : label));
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (submit.ariaDisabled === "true") return;
    const empty = fields.find(({ input }) => !input.value);
    if (empty) {
      show({ message: t("fieldEmpty"), field: empty });
      return;
    }
    show();
    setBusy(true);
    void options
      .submit()
      .then(show)
      .finally(() => setBusy(false));
  });
  return element;
}
