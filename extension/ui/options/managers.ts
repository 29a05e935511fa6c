// The links from the browser to each password manager, as `clipaha-host doctor` checks them.
import browser from "webextension-polyfill";
import type { HostStatus, Problem } from "../../host/index.ts";
import { send } from "../../messages/client.ts";
import { button, type Child, fill, h } from "../parts/dom.ts";
import { glyph } from "../parts/glyphs.ts";
import { MANAGER_NAMES } from "../parts/managers.ts";
import { actions, hint, note } from "../parts/notes.ts";
import { explain, t } from "../parts/text.ts";
import { announce, announceOutcome, labelledRow, row } from "./layout.ts";

const PERMISSION: browser.Permissions.Permissions = { permissions: ["nativeMessaging"] };

/**
 * Chrome gives a new permission's API to a service worker only at its next start, and stops one
 * after 30 quiet seconds. Reloading the extension would be quicker, but would end a session vault.
 */
const WORKER_REST_MS = 35_000;

function link(name: string, problem: Problem | null): Child {
  const state = problem ? (problem.code === "not-installed" ? "absent" : "broken") : "ready";
  const mark = ({ ready: "check", broken: "warning", absent: "cross" } as const)[state];
  return row(
    name,
    problem?.message,
    h("span", { class: `state ${state}` }, glyph(mark), t(`link_${state}`)),
  );
}

function writeBack(enabled: boolean): Child {
  const input = h("input", { type: "checkbox", role: "switch", checked: enabled });
  async function update(): Promise<void> {
    const outcome = await send({ type: "set-write-back", enabled: input.checked });
    if (!announceOutcome(outcome, "settingSaved")) input.checked = !input.checked;
  }
  input.addEventListener("change", () => void update());
  return labelledRow("writeBack", "writeBackHint", input);
}

function links(status: HostStatus): Child {
  if (!status.connected) return link(t("host"), status.problem);
  return [
    link(t("hostVersion", status.version), null),
    status.managers.map(({ manager, problem }) => link(MANAGER_NAMES[manager], problem)),
    writeBack(status.writeBack),
  ];
}

export function managersPanel(): Child {
  const element = h("div", { class: "rows" });
  let retry: ReturnType<typeof setTimeout> | undefined;

  async function allow(): Promise<void> {
    // The first thing after the click: a browser asks only on the heels of the user's gesture.
    if (await browser.permissions.request(PERMISSION)) await check();
    else announce(t("permissionDenied"));
  }

  async function disallow(): Promise<void> {
    await browser.permissions.remove(PERMISSION);
    await check();
  }

  async function check(): Promise<void> {
    clearTimeout(retry);
    if (!(await browser.permissions.contains(PERMISSION))) {
      fill(element, row(t("managersOff"), t("managersOffHint"), button(t("allowManagers"), allow)));
      return;
    }
    fill(element, hint(t("checking")));
    const outcome = await send({ type: "host-status" });
    const again = button(t("checkAgain"), check);
    const off = button(t("disallowManagers"), disallow, { class: "quiet" });
    if (!outcome.ok) {
      fill(element, h("div", {}, note("error", explain(outcome.error))), actions(again, off));
    } else if (outcome.value) {
      fill(element, links(outcome.value), actions(again, off));
    } else {
      fill(element, row(t("managersStarting"), t("managersStartingHint"), off));
      retry = setTimeout(() => void check(), WORKER_REST_MS);
    }
  }

  // A fault is mended in another window, which the host does not announce. Nothing else is asked
  // for again, since each request puts off the end of an unused host.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && element.querySelector(".state.broken")) void check();
  });
  void check();
  return element;
}
