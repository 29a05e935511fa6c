// A page can have the popup opened, and can ask its visitor to click fast or hold a key just then.
// So nothing in the popup can be activated until the user has had time to see it.

const GUARD_MS = 500;

const EVENTS = ["keydown", "keyup", "pointerdown", "mousedown", "click"];

type Verdict = "pass" | "drop" | "prolong";

interface UserInput {
  type: string;
  key?: string;
  repeat?: boolean;
  /** Whether it goes to a field for text. */
  inField?: boolean;
}

/**
 * What becomes of an event. A click or a character that comes too early prolongs the guard, so that
 * no stream of them gets through in part, and a key that is held down never activates anything.
 * Text in a field releases nothing until Enter is pressed, so it is never held back.
 */
export function judge({ type, key = "", repeat, inField }: UserInput, guarded: boolean): Verdict {
  if (key === "Escape" || (inField && key !== "Enter")) return "pass";
  if (!guarded) return repeat && (key === "Enter" || key === " ") ? "drop" : "pass";
  const typed = type === "keydown" && /^(Enter|.)$/u.test(key);
  return typed || type === "pointerdown" ? "prolong" : "drop";
}

/** Ignores input from its construction until `GUARD_MS` after the last call of `raise`. */
export class InputGuard {
  /** Whether the user has done anything yet. */
  touched = false;
  /** Called at each key or click, with whether it was ignored. */
  onPress?: (ignored: boolean) => void;
  #timer?: ReturnType<typeof setTimeout>;

  constructor() {
    document.body.dataset.guarded = "true";
    for (const type of EVENTS) addEventListener(type, this.#intercept, { capture: true });
  }

  /** Starts the wait again. Call it when a new choice appears. */
  raise(): void {
    document.body.dataset.guarded = "true";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => delete document.body.dataset.guarded, GUARD_MS);
  }

  readonly #intercept = (event: Event): void => {
    const { type, key, repeat, target } = event as KeyboardEvent;
    const inField = target instanceof HTMLInputElement && target.type !== "checkbox";
    const verdict = judge({ type, key, repeat, inField }, "guarded" in document.body.dataset);
    if (verdict !== "pass") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    if (verdict === "prolong") {
      this.raise();
      this.onPress?.(true);
    } else if (verdict === "pass" && (type === "keydown" || type === "pointerdown")) {
      this.touched = true;
      this.onPress?.(false);
    }
  };
}
