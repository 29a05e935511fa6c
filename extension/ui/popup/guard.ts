// A page can have the popup opened, and can ask its visitor to click fast or hold a key just then.
// So the popup takes no input until the user has had time to see it.

export const GUARD_MS = 500;

const EVENTS = ["keydown", "keyup", "pointerdown", "mousedown", "click", "beforeinput", "paste"];

export interface Input {
  type: string;
  key?: string;
  repeat?: boolean;
}

/**
 * What becomes of an event. A press that comes too early prolongs the guard, so that a stream of
 * them never gets through, and a key that is merely held down never activates anything.
 */
export function judge({ type, key, repeat }: Input, guarded: boolean): "pass" | "drop" | "prolong" {
  if (key === "Escape") return "pass";
  const activates =
    type === "pointerdown" || (type === "keydown" && (key === "Enter" || key === " "));
  if (guarded) return activates ? "prolong" : "drop";
  return activates && repeat ? "drop" : "pass";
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
