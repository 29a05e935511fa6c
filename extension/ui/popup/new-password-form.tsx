// The form for a registration, a change or a reset. The site sees only a hash, so the password's
// strength is checked here. A generated password must be saved in a manager or written down.
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { canonicalPassword } from "../../../lib/scheme/text.ts";
import type { Entry } from "../../host/index.ts";
import { send } from "../../messages/client.ts";
import type { FormState, UiRequest } from "../../messages/index.ts";
import {
  CheckedForm,
  Field,
  type Filled,
  type Mistake,
  mistakeOf,
} from "../common/checked-form.tsx";
import { Actions, Button, Hint, takeFocus } from "../common/elements.tsx";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { isSameName } from "../common/search.ts";
import { useLoaded } from "../common/use-loaded.ts";
import { type MessageKey, nameCaption, t } from "../common/wording.tsx";
import { WrappingSelect } from "../common/wrapping-select.tsx";
import { type ManagerOffers, mayBelongTo } from "./manager-choices.tsx";
import type { Recipe } from "./password-generator.ts";
import { useFillLabel, usePopup } from "./popup-context.ts";

type NewPasswordRequest = Extract<UiRequest, { type: "new-password" }>;

interface MenuItem<Value> {
  text: string;
  value: Value;
}

/**
 * A menu, shown only if there is a choice. Until the user makes one, the first item holds. Managers
 * answer late, so once the user has `begun` on a password, an item that arrives displaces nothing.
 */
function useMenu<Value>(label: MessageKey, items: MenuItem<Value>[], begun: boolean) {
  const id = useId();
  const [chosen, setChosen] = useState<string>();
  const keyOf = ({ value }: MenuItem<Value>) => JSON.stringify([value]);
  const itemAt = (key?: string) => items.find((each) => keyOf(each) === key);
  const shown = useRef<string>(undefined);
  const item = itemAt(chosen) ?? (begun ? itemAt(shown.current) : undefined) ?? items[0];
  shown.current = item && keyOf(item);
  const menu = items.length > 1 && (
    <div class="field">
      <label for={id}>{t(label)}</label>
      <WrappingSelect
        text={item?.text}
        id={id}
        value={shown.current}
        onChange={({ currentTarget }) => setChosen(currentTarget.value)}
      >
        {items.map((each) => (
          <option key={keyOf(each)} value={keyOf(each)}>
            {each.text}
          </option>
        ))}
      </WrappingSelect>
    </div>
  );
  return [item?.value, menu] as const;
}

/** Whether an entry is in use, and names this very user. */
function isEntryOf(entry: Entry, username: string): boolean {
  return !entry.pending && entry.username !== "" && isSameName(entry.username, username);
}

/**
 * Where the current password of a change can come from. Undefined stands for typing it. Managers
 * match loosely, and the entry gets the new password too, so one comes before typing only if it
 * alone names the user.
 */
function useCurrentSource(
  form: FormState,
  { entries }: ManagerOffers,
  username: string,
  begun: boolean,
) {
  const own = entries.filter((entry) => isEntryOf(entry, username));
  const likely = own.length === 1 ? own : [];
  const itemOf = ({ manager, key, title }: Entry) => ({
    text: t("entryIn", title, MANAGER_NAMES[manager]),
    value: { source: "manager" as const, entry: { manager, key, title } },
  });
  const items = [
    ...form.accounts
      .filter((account) => account.status === "ready" && isSameName(account.username, username))
      .map(() => ({ text: t("currentFromAccount"), value: { source: "account" as const } })),
    ...likely.map(itemOf),
    { text: t("currentFromTyping"), value: undefined },
    ...entries
      .filter((entry) => mayBelongTo(entry, username) && !likely.includes(entry))
      .toSorted((a, b) => Number(Boolean(a.pending)) - Number(Boolean(b.pending)))
      .map(itemOf),
  ];
  return useMenu<NewPasswordRequest["current"]>("currentFrom", items, begun);
}

/**
 * The managers and entries that can take the new password. Undefined stands for none. A new entry
 * comes first, since one that a manager matches loosely may be another site's.
 */
function useDestination({ entries, statuses }: ManagerOffers, username: string, begun: boolean) {
  const items = [
    ...statuses
      .filter(({ problem }) => !problem)
      .map(({ manager }) => ({
        text: t("keepInNewEntry", MANAGER_NAMES[manager]),
        value: { manager },
      })),
    ...entries
      .filter((entry) => isEntryOf(entry, username))
      .map(({ manager, key, title }) => ({
        text: t("entryIn", title, MANAGER_NAMES[manager]),
        value: { manager, key, title },
      })),
    { text: t("keepInNoManager"), value: undefined },
  ];
  return useMenu<NewPasswordRequest["saveIn"]>("keepIn", items, begun);
}

async function rate(password: string, known: string[]) {
  return password
    ? (await import("../../../lib/password-strength.ts")).strengthOf(password, known)
    : null;
}

function StrengthMeter({ password, known }: { password: string; known: string[] }) {
  const strength = useLoaded(() => rate(password, known), [password, ...known]);
  return (
    <p class={`hint strength ${strength ?? ""}`} role="status">
      {strength && t(`strength_${strength}`)}
    </p>
  );
}

/** What is wrong with a new password as the user typed it, if anything. */
async function typingMistake(
  { text }: Filled,
  { target }: FormState,
  known: string[],
): Promise<Mistake | undefined> {
  const password = text("newPassword");
  try {
    canonicalPassword(password, target.text);
  } catch {
    return { message: t("invalid_newPassword"), field: "newPassword" };
  }
  if (password !== text("repeatPassword")) {
    return { message: t("passwordsDiffer"), field: "repeatPassword" };
  }
  const weak = (await rate(password, known)) === "weak";
  return weak ? { message: t("passwordTooWeak"), field: "newPassword" } : undefined;
}

interface Generated {
  recipe: Recipe;
  password: string;
}

interface GeneratedPasswordProps extends Generated {
  generate: (recipe: Recipe) => unknown;
  discard: () => void;
}

function GeneratedPassword({ recipe, password, generate, discard }: GeneratedPasswordProps) {
  const id = useId();
  const [copied, setCopied] = useState<string>();
  const other = recipe === "words" ? "characters" : "words";
  const copy = () => navigator.clipboard.writeText(password).then(() => setCopied(password));
  return (
    <div class="field">
      <label for={id}>{t("newPassword")}</label>
      <output id={id} ref={takeFocus} class="generated" tabIndex={-1} translate={false} dir="ltr">
        {password}
      </output>
      <Actions>
        <Button class="link" onClick={copy}>
          {t(copied === password ? "copied" : "copy")}
        </Button>
        <Button class="link" onClick={() => generate(recipe)}>
          {t("generateAnother")}
        </Button>
        <Button class="link" onClick={() => generate(other)}>
          {t(`recipe_${other}`)}
        </Button>
        <Button class="link" onClick={discard}>
          {t("typeMyOwn")}
        </Button>
      </Actions>
    </div>
  );
}

/** The field to blame, by the name that the background gives a value that it refuses. */
const FIELDS: Record<string, MessageKey | undefined> = {
  username: "username",
  password: "currentPassword",
  newPassword: "newPassword",
};

export function NewPasswordForm({ form, offers }: { form: FormState; offers: ManagerOffers }) {
  const { fillForm } = usePopup();
  const { target, fixedUsername } = form;
  const [username, setUsername] = useState(form.username);
  const [currentTyped, setCurrentTyped] = useState("");
  const [typed, setTyped] = useState("");
  const [repeated, setRepeated] = useState("");
  const [generated, setGenerated] = useState<Generated>();
  const [writtenDown, setWrittenDown] = useState(false);
  useLayoutEffect(() => setWrittenDown(false), [generated]);

  const changing = form.purpose === "change";
  const begun = [currentTyped, typed, repeated, generated].some(Boolean);
  const [source, sourceMenu] = useCurrentSource(form, offers, username, begun);
  const [destination, destinationMenu] = useDestination(offers, username, begun);
  // An entry that gives the current password would be left stale if it did not get the new one.
  const entry = changing && source?.source === "manager" ? source.entry : undefined;
  const saveIn = entry ?? destination;
  const known = [username, target.id];

  async function generate(recipe: Recipe): Promise<void> {
    const { generatePassword } = await import("./password-generator.ts");
    setGenerated({ recipe, password: generatePassword(recipe) });
  }

  async function submit(filled: Filled): Promise<Mistake | undefined> {
    if (generated && !saveIn && !writtenDown) return { message: t("error_unkept_password") };
    const mistake = generated ? undefined : await typingMistake(filled, form, known);
    if (mistake) return mistake;
    const current = source ?? { source: "typed", password: currentTyped };
    const outcome = await fillForm(
      send({
        type: "new-password",
        target,
        username,
        newPassword: generated?.password ?? typed,
        current: changing ? current : undefined,
        saveIn,
        generated: generated !== undefined,
        writtenDown,
      }),
    );
    return mistakeOf(outcome, ({ field = "" }) => FIELDS[field]);
  }

  return (
    <CheckedForm
      label={useFillLabel(form)}
      submit={submit}
      beside={<Hint>{t("privateHint")}</Hint>}
    >
      <Field
        label="username"
        caption={nameCaption(form)}
        type="text"
        value={username}
        onText={setUsername}
        readOnly={fixedUsername}
        likely={!username}
      />
      {changing && sourceMenu}
      {changing && !source && (
        <Field
          label="currentPassword"
          type="password"
          value={currentTyped}
          onText={setCurrentTyped}
          likely
        />
      )}
      {generated ? (
        <GeneratedPassword
          {...generated}
          generate={generate}
          discard={() => setGenerated(undefined)}
        />
      ) : (
        <>
          <Field label="newPassword" type="password" value={typed} onText={setTyped} likely>
            <div class="field-foot">
              <StrengthMeter password={typed} known={known} />
              <Button class="link" onClick={() => generate("words")}>
                {t("generate")}
              </Button>
            </div>
          </Field>
          <Field label="repeatPassword" type="password" value={repeated} onText={setRepeated} />
        </>
      )}
      {!entry && destinationMenu}
      {saveIn?.key !== undefined && (
        <Hint>{t("entryKeepsOld", MANAGER_NAMES[saveIn.manager])}</Hint>
      )}
      {generated && !saveIn && (
        <label class="tick">
          <input
            type="checkbox"
            checked={writtenDown}
            onChange={({ currentTarget }) => setWrittenDown(currentTarget.checked)}
          />
          {t("writtenDown")}
        </label>
      )}
    </CheckedForm>
  );
}
