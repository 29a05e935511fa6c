// The toolbar popup: this page's state, and the ways to sign in to it.
import { onNotice, send } from "../messages/client.ts";
import type { Failure, Outcome, PopupState } from "../messages/index.ts";
import { button, fill, h, slot } from "./parts/dom.ts";
import { follow } from "./parts/follow.ts";
import { type Glyph, glyph } from "./parts/glyphs.ts";
import { actions, logo, note } from "./parts/notes.ts";
import { explain, type Key, labelPage, t } from "./parts/text.ts";
import { focusLikeliest, question } from "./popup/choice.ts";
import { type Context, openOptions } from "./popup/context.ts";
import { guardInput } from "./popup/guard.ts";
import { lastLogin } from "./popup/last-login.ts";
import { signInChoices } from "./popup/sign-in.ts";
import { siteWithForm, siteWithoutForm } from "./popup/site.ts";
import { closedVault } from "./popup/vault.ts";

let state: PopupState | undefined;
/** Undefined until a request is made here. Till then, the background's last failure is shown. */
let failure: Failure | null | undefined;
/** Stops waiting for the request under way, which a manager's dialog can hold up for minutes. */
let giveUp: (() => void) | undefined;

const context: Context = {
  guard: guardInput(),
  report(problem) {
    failure = problem;
    draw();
  },
  async work<Value>(request: Promise<Outcome<Value>>) {
    const focused = document.activeElement as HTMLElement | null;
    const cancelled = new Promise<Outcome<Value>>((resolve) => {
      giveUp = () => resolve({ ok: false, error: { code: "aborted" } });
    });
    context.report(null);
    const outcome = await Promise.race([request, cancelled]);
    giveUp = undefined;
    draw();
    focused?.focus();
    return outcome;
  },
};

async function cancel(): Promise<void> {
  if (state) await send({ type: "cancel", tabId: state.tabId });
  giveUp?.();
}

function iconButton(name: Glyph, label: Key, onClick: () => unknown): HTMLElement {
  return button(glyph(name), onClick, { class: "icon", "aria-label": t(label), title: t(label) });
}

const lock = iconButton("lock", "lockNow", () => send({ type: "lock" }));
const alert = slot({ role: "alert" });
const login = slot();
const site = slot();
const vault = slot();
const signIn = signInChoices(context);
const bar = h("progress", { "aria-label": t("hashing") });
const progress = question(t("hashing"), bar, actions(button(t("cancel"), cancel)));
const main = h("main", { class: "stack" });

function draw(): void {
  const shown = failure === undefined ? state?.failure : failure;
  alert.draw(shown, (problem) => problem && note("error", explain(problem)));
  if (!alert.element.isConnected) {
    fill(main, login.element, site.element, alert.element, vault.element, progress, signIn.element);
  }
  const busy = giveUp !== undefined || typeof state?.progress === "number";
  signIn.element.hidden = busy || !state;
  progress.hidden = !busy;
  if (state) drawState(state);
  const { activeElement } = document;
  if (activeElement === document.body || !activeElement?.checkVisibility()) focusLikeliest();
}

function drawState(current: PopupState): void {
  const { tabId, form, lastLogin: last, vault: status } = current;
  const passing = status.state === "session";
  const about = form && { target: form.target, framed: form.framed, insecure: form.insecure };
  const redrawn = [
    login.draw(last && { tabId, login: last, passing }, (data) => data && lastLogin(context, data)),
    site.draw([current.site, about], () =>
      about ? siteWithForm(current.site, about) : siteWithoutForm(current.site),
    ),
    signIn.draw(form, current.private),
  ];
  // What a click or a key would mean has changed, perhaps at the page's bidding.
  if (redrawn.includes(true)) context.guard.raise();

  site.element.hidden = !form && login.element.hasChildNodes();
  lock.hidden = status.state !== "open";
  vault.draw(passing || status.state === "open" ? null : status, closedVault);
  if (current.progress === null) bar.removeAttribute("value");
  else bar.value = current.progress;
}

labelPage("extensionName");
lock.hidden = true;
fill(
  document.body,
  h(
    "header",
    {},
    logo(20),
    h("h1", {}, t("extensionName")),
    lock,
    iconButton("sliders", "openSettings", () => openOptions()),
  ),
  main,
);

/** Given when the popup is opened as a page of its own. */
const tab = new URLSearchParams(location.search).get("tab");

follow(
  ["vault-changed", "tab-changed"],
  () => send({ type: "popup-state", tabId: tab ? Number(tab) : undefined }),
  (outcome) => {
    if (outcome.ok) state = outcome.value;
    else {
      failure = outcome.error;
      context.guard.raise();
    }
    draw();
  },
);

onNotice("progress", ({ tabId, fraction }) => {
  if (tabId === state?.tabId) bar.value = fraction;
});
