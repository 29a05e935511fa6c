// The toolbar popup: this page's state, and the ways to sign in to it.
import { onNotice, send } from "../messages/client.ts";
import type { Failure, PopupState } from "../messages/index.ts";
import { button, fill, h, slot } from "./parts/dom.ts";
import { follow } from "./parts/follow.ts";
import { type Glyph, glyph } from "./parts/glyphs.ts";
import { actions, logo, note } from "./parts/notes.ts";
import { explain, type Key, labelPage, t } from "./parts/text.ts";
import { type Context, openOptions } from "./popup/context.ts";
import { guardInput } from "./popup/guard.ts";
import { lastLogin } from "./popup/last-login.ts";
import { signInChoices } from "./popup/sign-in.ts";
import { siteWithForm, siteWithoutForm } from "./popup/site.ts";
import { closedVault } from "./popup/vault.ts";

let state: PopupState | undefined;
/** The failure of a request made here, as against the one that the background remembers. */
let failure: Failure | null = null;
let working = false;

const context: Context = {
  guard: guardInput(),
  report(problem) {
    failure = problem;
    draw();
  },
  async work(request) {
    const focused = document.activeElement as HTMLElement | null;
    working = true;
    context.report(null);
    const outcome = await request;
    working = false;
    draw();
    focused?.focus();
    return outcome;
  },
};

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
const cancel = button(t("cancel"), () => state && send({ type: "cancel", tabId: state.tabId }));
const progress = h(
  "section",
  { class: "card stack" },
  h("h3", {}, t("hashing")),
  bar,
  actions(cancel),
);
const main = h("main", { class: "stack" });

function draw(): void {
  // A failure that came back to the popup is already shown where it happened.
  const remembered = context.guard.touched ? null : state?.failure;
  alert.draw(failure ?? remembered, (shown) => shown && note("error", explain(shown)));
  if (!state) return fill(main, alert.element);
  if (!site.element.isConnected) {
    fill(main, login.element, site.element, alert.element, vault.element, progress, signIn.element);
  }

  const { tabId, form, lastLogin: last } = state;
  const status = state.vault;
  const passing = status.state === "session";
  const newLogin = login.draw({ tabId, login: last, passing }, (data) => lastLogin(context, data));
  const newSite = site.draw(
    form
      ? {
          site: state.site,
          form: { target: form.target, framed: form.framed, insecure: form.insecure },
        }
      : !login.element.hasChildNodes() && { site: state.site },
    (data) => data && (data.form ? siteWithForm(data.site, data.form) : siteWithoutForm(data.site)),
  );
  // What a click would mean has changed, perhaps at the page's bidding.
  if (newLogin || newSite) context.guard.raise();

  lock.hidden = status.state !== "open";
  vault.draw(passing || status.state === "open" ? null : status, closedVault);
  signIn.draw(form, state.private);

  const busy = working || state.progress !== null;
  signIn.element.hidden = busy;
  progress.hidden = !busy;
  if (state.progress === null) bar.removeAttribute("value");
  else bar.value = state.progress;
  keepFocus();
}

/** Gives the focus to the likeliest next step whenever nothing on show has it. */
function keepFocus(): void {
  const { activeElement } = document;
  if (activeElement !== document.body && activeElement?.checkVisibility()) return;
  const candidates = main.querySelectorAll<HTMLElement>(".choice, [data-focus], .card input");
  ([...candidates].find((each) => each.checkVisibility()) ?? progress.querySelector("h3"))?.focus();
}

labelPage("extensionName");
lock.hidden = true;
progress.querySelector("h3")?.setAttribute("tabindex", "-1");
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

onNotice((notice) => {
  if (notice.type === "progress" && notice.tabId === state?.tabId) bar.value = notice.fraction;
});
