// Forms that submit once at a time, can be cancelled, and show a mistake beside its field.
import { type ComponentChildren, createContext, type InputHTMLAttributes } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { send } from "../../messages/client.ts";
import type { Failure, Outcome, ReplyTo, UiRequest } from "../../messages/index.ts";
import { Actions, Alert, Button, IconButton, type WithChildren } from "./elements.tsx";
import { explain, type MessageKey, t } from "./wording.tsx";

/** What went wrong, and the name of the field in which to mend it. */
export interface Mistake {
  message: string;
  field?: string;
}

/** The mistake in an outcome, if any. `blame` picks the field at fault. */
export function mistakeOf(
  outcome: Outcome<unknown>,
  blame?: (failure: Failure) => string | undefined,
): Mistake | undefined {
  return outcome.ok
    ? undefined
    : { message: explain(outcome.error), field: blame?.(outcome.error) };
}

export const ABORTED = { ok: false, error: { code: "aborted" } } as const;

/** Resolves with `ABORTED` once `signal` aborts, for a request that may never be answered. */
export function unlessAborted<Value>(request: Promise<Outcome<Value>>, signal: AbortSignal) {
  const aborted = new Promise<typeof ABORTED>((resolve) => {
    signal.addEventListener("abort", () => resolve(ABORTED));
  });
  return Promise.race([request, aborted]);
}

type SlowRequest = Extract<UiRequest, { type: SlowType }>;
type SlowType = "set-passphrase" | "change-passphrase" | "unlock" | "export" | "import";

/**
 * Sends a request that `signal` stops. The outcome is still the background's own: `aborted` with
 * nothing changed, or the result if the work had already been done.
 */
export async function sendStoppable<Request extends SlowRequest>(
  request: Request,
  signal: AbortSignal,
): Promise<Outcome<ReplyTo<Request["type"]>>> {
  if (signal.aborted) return ABORTED;
  const job = crypto.randomUUID();
  signal.addEventListener("abort", () => void send({ type: "cancel-job", job }));
  return send<Request>({ ...request, job });
}

const CurrentMistake = createContext<Mistake | undefined>(undefined);

interface FieldProps extends Pick<InputHTMLAttributes, "defaultValue" | "value" | "readOnly"> {
  /** Also the input's name. */
  label: MessageKey;
  /** Shown in place of the label. */
  caption?: MessageKey;
  type: "text" | "password" | "file" | "search";
  /** Whether the popup should put the focus here. */
  likely?: boolean;
  onText?: (text: string) => void;
  /** Shown below the input. */
  children?: ComponentChildren;
}

export function Field(props: FieldProps) {
  const { label, caption = label, type, likely, onText, children, ...attributes } = props;
  const id = useId();
  const [revealed, setRevealed] = useState(false);
  const mistake = useContext(CurrentMistake);
  const message = mistake?.field === label ? mistake.message : undefined;
  // Preact has separate types for each kind of input, and does not accept a union of them.
  const shownType = (revealed ? "text" : type) as "text";
  return (
    <div class="field">
      <label for={id}>{t(caption)}</label>
      <div class="control">
        <input
          id={id}
          name={label}
          type={shownType}
          autocomplete="off"
          // A spell checker could send a revealed password to its server.
          spellcheck={false}
          aria-invalid={message !== undefined}
          aria-describedby={`${id}-mistake`}
          data-focus={likely ? "" : undefined}
          onInput={({ currentTarget }) => onText?.(currentTarget.value)}
          {...attributes}
        />
        {type === "password" && (
          <IconButton
            glyph="eye"
            label={t("reveal")}
            aria-pressed={revealed}
            onClick={() => setRevealed(!revealed)}
          />
        )}
      </div>
      <Alert id={`${id}-mistake`} message={message} />
      {children}
    </div>
  );
}

/** What a form's `submit` is given. */
export interface Filled {
  /** What the field with this label holds. */
  text: (label: MessageKey) => string;
  file: (label: MessageKey) => File;
  /** Aborts when the user cancels. */
  signal: AbortSignal;
}

export interface CheckedFormProps extends WithChildren {
  label: MessageKey;
  /** The button's label meanwhile, for work that takes a while. */
  busyLabel?: MessageKey;
  danger?: boolean;
  submit: (filled: Filled) => Promise<Mistake | undefined>;
  /** Whether `submit` heeds its signal. Otherwise its work cannot be cancelled once begun. */
  stoppable?: boolean;
  /** Called when the user has cancelled, and no work is under way any more. */
  onCancel?: () => unknown;
  cancelLabel?: MessageKey;
  /** Shown beside the buttons. */
  beside?: ComponentChildren;
}

/** A form in which every field is required. It runs `submit` once at a time. */
export function CheckedForm(props: CheckedFormProps) {
  const { label, busyLabel, stoppable, onCancel, cancelLabel = "cancel" } = props;
  const form = useRef<HTMLFormElement>(null);
  const [mistake, setMistake] = useState<Mistake>();
  const [running, setRunning] = useState<AbortController>();

  const inputs = () => [...(form.current?.querySelectorAll("input") ?? [])];

  useLayoutEffect(() => {
    const input = inputs().find(({ name }) => name === mistake?.field);
    input?.focus();
    input?.select();
  }, [mistake]);

  async function run(data: FormData): Promise<void> {
    const empty = inputs().find(({ value }) => !value);
    setMistake(empty && { message: t("fieldEmpty"), field: empty.name });
    if (empty) return;
    const controller = new AbortController();
    setRunning(controller);
    const found = await props.submit({
      text: (name) => data.get(name) as string,
      file: (name) => data.get(name) as File,
      signal: controller.signal,
    });
    setRunning(undefined);
    if (found && controller.signal.aborted) onCancel?.();
    else setMistake(found);
  }

  const cancel = () => (running ? running.abort() : onCancel?.());

  return (
    <form
      ref={form}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!running) void run(new FormData(event.currentTarget));
      }}
    >
      <CurrentMistake value={mistake}>{props.children}</CurrentMistake>
      <Alert message={mistake?.field ? undefined : mistake?.message} />
      <Actions>
        {/* The attribute `disabled` would drop the keyboard's focus. */}
        <button class={props.danger ? "danger" : "primary"} aria-disabled={Boolean(running)}>
          {t((running && busyLabel) ?? label)}
        </button>
        {(onCancel ?? (running && stoppable)) && (
          <Button data-cancel disabled={running && !stoppable} onClick={cancel}>
            {t(cancelLabel)}
          </Button>
        )}
        {props.beside}
      </Actions>
    </form>
  );
}
