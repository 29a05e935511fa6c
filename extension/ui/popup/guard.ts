// A page can have the popup opened, and can ask its visitor to click fast or hold a key just then.
// So the popup takes no input until the user has had time to see it.

const GUARD_MS = 500;

const EVENTS = ["keydown", "keyup", "pointerdown", "mousedown", "click", "beforeinput", "paste"];

type Verdict = "pass" | "drop" | "prolong";

interface Input {
  type: string;
  key?: string;
  repeat?: boolean;
}

/**
 * What becomes of an event. A click or a character that comes too early prolongs the guard, so that
 * no stream of them gets through in part, and a key that is held down never activates anything.
 */
export function judge({ type, key = "", repeat }: Input, guarded: boolean): Verdict {
  if (key === "Escape") return "pass";
  if (!guarded) return repeat && (key === "Enter" || key === " ") ? "drop" : "pass";
  const typed = type === "keydown" && /^(Enter|.)$/u.test(key);
  return typed || type === "pointerdown" ? "prolong" : "drop";
}

export interface Guard {
  /** Starts the wait again. Call it when a new choice appears. */
  raise(): void;
  /** Whether the user has done anything yet. */
  readonly touched: boolean;
}

/** Input is ignored from now until `GUARD_MS` after the last `raise`. */
export function guardInput(): Guard {
  const { dataset } = document.body;
  let timer: ReturnType<typeof setTimeout> | undefined;
  dataset.guarded = "true";

  const guard = {
    touched: false,
    raise() {
      dataset.guarded = "true";
      clearTimeout(timer);
      timer = setTimeout(() => delete dataset.guarded, GUARD_MS);
    },
  };

  function intercept(event: Event): void {
    const verdict = judge(event, "guarded" in dataset);
    if (verdict === "pass") {
      guard.touched ||= event.type === "keydown" || event.type === "pointerdown";
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
    if (verdict === "prolong") guard.raise();
  }

  for (const type of EVENTS) addEventListener(type, intercept, { capture: true });
  return guard;
}
