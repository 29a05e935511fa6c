// What lies over the options page: one dialog at a time, and a line that says what was done.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Outcome } from "../../messages/index.ts";
import { CheckedForm, mistakeOf } from "../common/checked-form.tsx";
import type { WithChildren } from "../common/elements.tsx";
import { explain, type MessageKey, t } from "../common/wording.tsx";

const TOAST_MS = 8000;

interface OverlayControls {
  announce: (message: string) => void;
  /** Says that a change was made, or why it was not. Returns whether it was. */
  announceOutcome: (outcome: Outcome<unknown>, done: MessageKey) => boolean;
  openDialog: (dialog: ComponentChildren) => void;
  closeDialog: () => void;
  /** If the request worked, closes the dialog and says so. Passes the outcome on. */
  finishDialog: <Value>(outcome: Outcome<Value>, done: MessageKey) => Outcome<Value>;
}

const OverlayContext = createContext({} as OverlayControls);

export const useOverlays = () => useContext(OverlayContext);

export function Overlays({ locked, children }: WithChildren & { locked: boolean }) {
  const [dialog, openDialog] = useState<ComponentChildren>();
  const [toast, setToast] = useState<{ message: string }>();

  useLayoutEffect(() => {
    const timer = toast && setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  // A dialog may name accounts, which a locked vault must not leave on screen.
  useLayoutEffect(() => {
    if (locked) openDialog(undefined);
  }, [locked]);

  const controls: OverlayControls = {
    announce: (message) => setToast({ message }),
    announceOutcome(outcome, done) {
      controls.announce(outcome.ok ? t(done) : explain(outcome.error));
      return outcome.ok;
    },
    openDialog,
    closeDialog: () => openDialog(undefined),
    finishDialog(outcome, done) {
      if (outcome.ok) {
        controls.closeDialog();
        controls.announce(t(done));
      }
      return outcome;
    },
  };

  return (
    <OverlayContext value={controls}>
      {children}
      <div class="toast" role="status">
        {toast && <p>{toast.message}</p>}
      </div>
      {dialog}
    </OverlayContext>
  );
}

/** A modal dialog around a form. Closing removes it from the DOM, with any typed passphrase. */
export function Dialog({ title, children }: WithChildren & { title: MessageKey }) {
  const id = useId();
  const element = useRef<HTMLDialogElement>(null);
  const { closeDialog } = useOverlays();

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, [data-cancel]")?.focus();
    // Closing gives the focus back to the button that opened it.
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={element}
      aria-labelledby={id}
      onCancel={(event) => {
        // A file picker that is dismissed sends this event too.
        if (event.target !== event.currentTarget) return;
        // Escape does what the form's own button does, which first stops the work under way.
        event.preventDefault();
        event.currentTarget.querySelector<HTMLElement>("[data-cancel]")?.click();
      }}
      onClose={({ currentTarget }) => currentTarget.isConnected && closeDialog()}
    >
      <div class="stack">
        <h2 id={id}>{t(title)}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmLossProps extends WithChildren {
  title: MessageKey;
  label: MessageKey;
  done: MessageKey;
  request: () => Promise<Outcome<unknown>>;
}

/** Asks before something is lost for good. */
export function ConfirmLoss({ title, label, done, request, children }: ConfirmLossProps) {
  const { closeDialog, finishDialog } = useOverlays();
  const submit = async () => mistakeOf(finishDialog(await request(), done));
  return (
    <Dialog title={title}>
      {children}
      <CheckedForm label={label} danger submit={submit} onCancel={closeDialog} />
    </Dialog>
  );
}
