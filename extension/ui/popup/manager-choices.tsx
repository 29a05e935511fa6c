// The entries that the user's password managers hold for this site, and the managers' troubles.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Entry, Manager, ManagerStatus } from "../../host/index.ts";
import { MANAGERS } from "../../host/types.ts";
import { send } from "../../messages/client.ts";
import type { FormState, Outcome, ReplyTo, Target } from "../../messages/index.ts";
import {
  CheckedForm,
  Field,
  type Filled,
  mistakeOf,
  unlessAborted,
} from "../common/checked-form.tsx";
import { Button, Hint, Note } from "../common/elements.tsx";
import { byTypedName, isSameName, startsLike } from "../common/search.ts";
import { isClosed, MANAGER_NAMES } from "../common/manager-status.ts";
import { moment, t } from "../common/wording.tsx";
import { type Choice, ChoiceList } from "./choice-list.tsx";
import { openOptions, useChoose } from "./popup-context.ts";

/** A listing that takes longer may be waiting for the user, in a window of the manager's. */
const SLOW_MS = 1500;

export interface ManagerOffers {
  entries: Entry[];
  /** The managers that are installed and have answered. */
  statuses: ManagerStatus[];
  /** Why the host itself did not answer. */
  hostProblem?: string;
  /** The browser has yet to apply the permission. */
  starting: boolean;
  slow: boolean;
  reload: (manager: Manager) => Promise<void>;
}

/** Asks each manager separately, so that one's open dialog does not hide the others' entries. */
export function useManagerOffers(target: Target, wanted: boolean): ManagerOffers {
  type Replies = Partial<Record<Manager, Outcome<ReplyTo<"manager-entries">>>>;
  const [replies, setReplies] = useState<Replies>({});
  const [late, setLate] = useState(false);

  async function reload(manager: Manager): Promise<void> {
    const outcome = await send({ type: "manager-entries", target, manager });
    setReplies((others) => ({ ...others, [manager]: outcome }));
  }

  useLayoutEffect(() => {
    if (!wanted) return;
    for (const manager of MANAGERS) void reload(manager);
    const timer = setTimeout(() => setLate(true), SLOW_MS);
    return () => clearTimeout(timer);
  }, [wanted]);

  const outcomes = wanted ? MANAGERS.map((manager) => replies[manager]) : [];
  const listings = outcomes.flatMap((outcome) => (outcome?.ok ? [outcome.value] : []));
  return {
    entries: listings.flatMap((listing) => listing?.entries ?? []),
    statuses: listings.flatMap((listing) => listing?.managers ?? []),
    hostProblem: listings.find((listing) => listing?.problem)?.problem?.message,
    starting: listings.includes(null),
    slow: late && outcomes.includes(undefined),
    reload,
  };
}

/** Whether an entry may be this user's. One without a username may be anybody's. */
function mayBelongTo({ username }: Entry, { username: user, target }: FormState): boolean {
  return username === "" || [user, ...target.aliases].some((name) => isSameName(username, name));
}

/** The entries that can serve the form. The first step of a login needs one with a username. */
export function entriesFor(form: FormState, entries: Entry[]): Entry[] {
  return byTypedName(entries, form.username)
    .filter((entry) => !form.fixedUsername || mayBelongTo(entry, form))
    .filter((entry) => form.purpose !== "username" || entry.username);
}

export function isLikelyEntry({ username }: Entry, form: FormState): boolean {
  return username === "" || startsLike(username, form.username);
}

/** Where an entry is, and since when a pending one has been there. */
function detailOf({ manager, title, username, pending }: Entry): string {
  const name = MANAGER_NAMES[manager];
  if (!pending?.since) return username ? t("entryIn", title, name) : name;
  return t("entryPending", moment(pending.since), name);
}

export function EntryChoices({ form, entries }: { form: FormState; entries: Entry[] }) {
  const choose = useChoose();
  const { target } = form;

  function choiceOf(entry: Entry): Choice {
    const { manager, key, title, username } = entry;
    const request =
      form.purpose === "username"
        ? ({ type: "fill-username", target, username } as const)
        : ({ type: "manager-sign-in", target, entry: { manager, key, title } } as const);
    return {
      key: `${manager} ${key}`,
      name: username || title,
      detail: detailOf(entry),
      likely: isLikelyEntry(entry, form),
      choose: () => choose(send(request)),
    };
  }

  return <ChoiceList heading="fromManager" glyph="key" choices={entries.map(choiceOf)} />;
}

/** Announces the dialogs that saving a password brings. Only KeePassXC has any. */
export function DialogNotice({ manager, replacing }: { manager: Manager; replacing: boolean }) {
  if (manager !== "keepassxc") return null;
  return <Hint>{t(replacing ? "dialogsForChange" : "dialogsForNewEntry")}</Hint>;
}

function ClosedManager({
  status,
  reload,
}: { status: ManagerStatus } & Pick<ManagerOffers, "reload">) {
  const { manager, problem } = status;
  const locked = problem?.code === "locked";
  // Only Bitwarden has no window of its own to ask in.
  const askHere = manager === "bitwarden";

  async function submit({ text, signal }: Filled) {
    const masterPassword = askHere ? text("masterPassword") : undefined;
    const unlocking = send({ type: "manager-unlock", manager, masterPassword });
    // KeePassXC does not report a dismissed dialog, so the user must be able to stop waiting.
    const outcome = await (askHere ? unlocking : unlessAborted(unlocking, signal));
    if (outcome.ok) await reload(manager);
    return mistakeOf(outcome, () => (askHere ? "masterPassword" : undefined));
  }

  return (
    <section class="card stack">
      <h3>{t(locked ? "managerLocked" : "managerNotConnected", MANAGER_NAMES[manager])}</h3>
      {!locked && <Hint>{t("tickRemember")}</Hint>}
      <CheckedForm
        label={locked ? "unlock" : "connect"}
        busyLabel={askHere ? "unlocking" : "answerInManager"}
        stoppable={!askHere}
        cancelLabel="stopWaiting"
        submit={submit}
      >
        {askHere && <Field label="masterPassword" type="password" likely />}
      </CheckedForm>
    </section>
  );
}

/** What keeps any manager from answering, and the way to unlock one. */
export function ManagerTroubles({ offers }: { offers: ManagerOffers }) {
  const { statuses, hostProblem, starting, slow, reload } = offers;
  return (
    <>
      {statuses.map((status) =>
        isClosed(status) ? (
          <ClosedManager key={status.manager} status={status} reload={reload} />
        ) : (
          status.problem && <Hint key={status.manager}>{status.problem.message}</Hint>
        ),
      )}
      {hostProblem && (
        <Note tone="warning">
          <p>{t("hostSays", hostProblem)}</p>
          <Button class="link" onClick={() => openOptions("managers")}>
            {t("openSettings")}
          </Button>
        </Note>
      )}
      {starting && <Note tone="plain">{t("managersResting")}</Note>}
      {slow && (
        <Hint>
          {t("askingManager")} {t("tickRemember")}
        </Hint>
      )}
    </>
  );
}
