// The entries that the user's password managers hold for this site.
import type { Entry, Listing, ManagerStatus } from "../../host/index.ts";
import { send } from "../../messages/client.ts";
import type { ManagerQuestion, Target } from "../../messages/index.ts";
import { button, type Child, fill, h } from "../parts/dom.ts";
import { field, form, problemOf } from "../parts/forms.ts";
import { MANAGER_NAMES } from "../parts/managers.ts";
import { actions, hint, note } from "../parts/notes.ts";
import { phrase, snake, t } from "../parts/text.ts";
import { choice, choices, question } from "./choice.ts";
import { conclude, type Context } from "./context.ts";

/** A listing that takes longer may be waiting for the user, in a window of the manager's. */
const SLOW_MS = 1500;

interface Answers {
  confirmed?: boolean;
  masterPassword?: string;
}

/** Empty until the host answers, which may take seconds. Then `onListed` gets the count. */
export function managerEntries(
  context: Context,
  target: Target,
  onListed: (entries: number) => void,
): Child {
  const element = h("div", { class: "stack" });
  let listing: Listing = { entries: [], managers: [] };

  async function load(): Promise<void> {
    const slow = setTimeout(
      () => fill(element, hint(t("askingManager"), " ", t("tickRemember"))),
      SLOW_MS,
    );
    const outcome = await send({ type: "manager-entries", target });
    clearTimeout(slow);
    if (!element.isConnected) return;
    if (outcome.ok && outcome.value) listing = outcome.value;
    if (outcome.ok && !outcome.value) fill(element, note("plain", t("managersResting")));
    else list();
    onListed(listing.entries.length);
  }

  function list(): void {
    fill(
      element,
      choices(t("fromManager"), listing.entries.map(entryRow)),
      listing.managers.map(problemRow),
    );
  }

  function show(view: Child, focus: string): void {
    fill(element, view);
    element.querySelector<HTMLElement>(focus)?.focus();
  }

  function cancelButton(): Child {
    return button(t("cancel"), () => {
      list();
      element.querySelector("button")?.focus();
    });
  }

  function entryRow(entry: Entry): Child {
    const { manager, title, username } = entry;
    const detail = username ? t("entryIn", title, MANAGER_NAMES[manager]) : MANAGER_NAMES[manager];
    return choice("key", username || title, detail, async () => {
      const outcome = await signIn(entry, {});
      if (!outcome.ok) context.report(outcome.error);
    });
  }

  async function signIn(entry: Entry, answers: Answers) {
    const { manager, key } = entry;
    const outcome = await context.work(
      send({ type: "manager-sign-in", target, entry: { manager, key }, ...answers }),
    );
    if (outcome.ok && outcome.value) ask(entry, outcome.value, answers);
    else if (outcome.ok) conclude(context, outcome);
    return outcome;
  }

  function ask(entry: Entry, asked: ManagerQuestion, answers: Answers): void {
    context.guard.raise();
    if (asked.kind === "reprompt") {
      const password = field("masterPassword", "password");
      const submit = async () =>
        problemOf(
          await signIn(entry, { ...answers, masterPassword: password.input.value }),
          () => password,
        );
      const fields = form({ fields: [password], label: "signIn", beside: cancelButton(), submit });
      show(question(phrase("reprompt", entry.title), fields), "input");
      return;
    }
    const routine = asked.reason === "first-use";
    const why = t(`confirm_${snake(asked.reason)}`);
    async function confirm(): Promise<void> {
      const outcome = await signIn(entry, { ...answers, confirmed: true });
      if (!outcome.ok) context.report(outcome.error);
    }
    show(
      question(
        t("confirmQuestion"),
        h("p", {}, phrase("confirmEntry", entry.title, asked.username, target.origin)),
        routine ? hint(why) : note("error", why),
        actions(
          button(t("useEntry"), confirm, { class: routine ? "primary" : "danger" }),
          cancelButton(),
        ),
      ),
      "h3",
    );
  }

  function problemRow({ manager, problem }: ManagerStatus): Child {
    if (!problem) return null;
    const name = MANAGER_NAMES[manager];
    if (problem.code !== "locked" && problem.code !== "not-connected") {
      return hint(t("managerProblem", name, problem.message));
    }
    // Only Bitwarden has no window of its own to ask in.
    const password = manager === "bitwarden" ? field("masterPassword", "password") : undefined;
    return h(
      "section",
      { class: "card stack" },
      h("h3", {}, t(problem.code === "locked" ? "managerLocked" : "managerNotConnected", name)),
      problem.code === "not-connected" && hint(t("tickRemember")),
      form({
        fields: password ? [password] : [],
        label: problem.code === "locked" ? "unlock" : "connect",
        busyLabel: password ? "unlocking" : "answerInManager",
        async submit() {
          const masterPassword = password?.input.value;
          const outcome = await send({ type: "manager-unlock", manager, masterPassword });
          if (outcome.ok) {
            await load();
            element.querySelector("button")?.focus();
          }
          return problemOf(outcome, () => password);
        },
      }),
    );
  }

  void load();
  return element;
}
