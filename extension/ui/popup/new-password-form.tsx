// The form for a registration, a change or a reset. The site sees only a hash, so the password's
// strength is checked here. A generated password must be saved in a manager or written down.
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { isTooShort } from "../../../lib/form/policy.ts";
import { canonicalPassword } from "../../../lib/scheme/text.ts";
import { send } from "../../messages/client.ts";
import type { Draft, FormState } from "../../messages/index.ts";
import {
  CheckedForm,
  Field,
  type Filled,
  type Mistake,
  mistakeOf,
} from "../common/checked-form.tsx";
import { Actions, Button, Hint, takeFocus } from "../common/elements.tsx";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { useLoaded } from "../common/use-loaded.ts";
import { amount, type MessageKey, nameCaption, t } from "../common/wording.tsx";
import { DialogNotice, type ManagerOffers } from "./manager-choices.tsx";
import type { Recipe } from "./password-generator.ts";
import { UNDECIDED, useCurrentSource, useDestination } from "./password-menus.tsx";
import { firstFitting } from "./pattern.ts";
import { useFillLabel, useGuardOver, usePopup } from "./popup-context.ts";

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

/** The page's rule that a password breaks, in words. Its pattern is tried only at the user's press. */
async function ruleMessage(password: string, { policy }: FormState): Promise<string | undefined> {
  if (!policy) return undefined;
  if (isTooShort(password, policy)) return t("passwordTooShort", amount(policy.minLength));
  if (await firstFitting([password], policy.pattern)) return undefined;
  return policy.title ? t("siteAsks", policy.title) : t("passwordMisfits");
}

/** What is wrong with a new password as the user typed it, if anything. */
async function typingMistake(
  { text }: Filled,
  form: FormState,
  known: string[],
): Promise<Mistake | undefined> {
  const password = text("newPassword");
  try {
    canonicalPassword(password, form.target.text);
  } catch {
    return { message: t("invalid_newPassword"), field: "newPassword" };
  }
  if (password !== text("repeatPassword")) {
    return { message: t("passwordsDiffer"), field: "repeatPassword" };
  }
  const weak = (await rate(password, known)) === "weak";
  const message = (await ruleMessage(password, form)) ?? (weak ? t("passwordTooWeak") : undefined);
  return message ? { message, field: "newPassword" } : undefined;
}

type Generated = Omit<Draft, "username">;

interface GeneratedPasswordProps extends Generated {
  /** Another password is on its way. */
  isStale: boolean;
  generate: (recipe: Recipe) => unknown;
  discard: () => void;
}

function GeneratedPassword(props: GeneratedPasswordProps) {
  const { recipe, password, isStale, generate, discard } = props;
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
        <Button class="link" disabled={isStale} onClick={copy}>
          {t(copied === password ? "copied" : "copy")}
        </Button>
        <Button class="link" onClick={() => generate(recipe)}>
          {t("generateAnother")}
        </Button>
        <Button class="link" onClick={() => generate(other)}>
          {t(`recipe_${other}`)}
        </Button>
        <Button class="link" disabled={isStale} onClick={discard}>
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

  // The popup closes when the user turns to anything else, so the background holds the draft.
  const restored = useLoaded(() => send({ type: "draft", target }), []);
  useLayoutEffect(() => {
    if (!restored?.ok || !restored.value) return;
    const { username: named, ...draft } = restored.value;
    setGenerated((present) => present ?? draft);
    setUsername((present) => present || named);
  }, [restored]);
  useLayoutEffect(() => {
    if (generated) void send({ type: "keep-draft", target, draft: { ...generated, username } });
  }, [generated, username]);

  function discard(): void {
    setGenerated(undefined);
    void send({ type: "keep-draft", target, draft: null });
  }

  const changing = form.purpose === "change";
  const begun = [currentTyped, typed, repeated, generated].some(Boolean);
  const [source, sourceMenu] = useCurrentSource(form, offers, username, begun);
  const [destination, destinationMenu] = useDestination(form, offers, username);
  // An entry that gives the current password would be left stale if it did not get the new one.
  const entry = changing && source?.source === "manager" ? source.entry : undefined;
  const saveIn = entry ?? destination;
  const manager = typeof saveIn === "object" ? saveIn : undefined;
  const known = [username, ...target.aliases, target.id, ...(form.policy?.avoid ?? [])];
  useGuardOver(offers.entries);

  // A page's pattern makes both slow. If they overlapped, the site could get another password than
  // the one that the user has copied.
  const [task, setTask] = useState<"generating" | "sending">();
  async function alone<T>(name: typeof task, work: () => Promise<T>): Promise<T | undefined> {
    if (task) return undefined;
    setTask(name);
    return work().finally(() => setTask(undefined));
  }

  const generate = (recipe: Recipe) =>
    alone("generating", async () => {
      const { generatePassword } = await import("./password-generator.ts");
      setGenerated({ recipe, password: await generatePassword(recipe, form.policy) });
    });

  async function submit(filled: Filled): Promise<Mistake | undefined> {
    if (saveIn === UNDECIDED) return { message: t("keepInUndecided") };
    const misfit = generated && (await ruleMessage(generated.password, form));
    if (misfit) return { message: misfit };
    if (generated && !manager && !writtenDown) return { message: t("error_unkept_password") };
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
      submit={(filled) => alone("sending", () => submit(filled))}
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
          isStale={task === "generating"}
          generate={generate}
          discard={discard}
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
      {manager?.key !== undefined && (
        <Hint>{t("entryKeepsOld", MANAGER_NAMES[manager.manager])}</Hint>
      )}
      {manager && <DialogNotice manager={manager.manager} replacing={manager.key !== undefined} />}
      {generated && !manager && saveIn !== UNDECIDED && (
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
