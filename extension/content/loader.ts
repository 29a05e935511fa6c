// All that goes into every page. It finds opted-in forms and loads the rest for them; on any other
// page it says nothing to the background, unless the page reports on a login.
/// <reference types="chrome" />
import { discoverForms, isOptedIn, optedInForms, whenParsed } from "../../lib/form/discovery.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { replacePasswords } from "../../lib/form/form-data.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { showError } from "../../lib/form/status.ts";
import type { ContentMessage } from "../messages/content.ts";
import type * as Main from "./main.ts";
import { verdictAtLoad } from "./result.ts";

/** Chrome runs a page ahead of a click, in a frame that is not yet the tab's and may never be. */
const isPrerendering = () => (unclobbered(document) as { prerendering?: boolean }).prerendering;

function whenShown(callback: () => void): void {
  if (isPrerendering()) unclobbered(document).addEventListener("prerenderingchange", callback);
  else callback();
}

let loading: Promise<typeof Main> | undefined;
let main: typeof Main | undefined;

async function adopt(form: HTMLFormElement): Promise<void> {
  // Neither event leaves a shadow root.
  unclobbered(form).addEventListener("submit", holdUntilLoaded, true);
  unclobbered(form).addEventListener("formdata", withholdPasswords, true);
  // One promise for all, so that forms are adopted in the order that they were found in.
  loading ??= new Promise<void>(whenShown).then(
    () => import(chrome.runtime.getURL("content.js")) as Promise<typeof Main>,
  );
  // No waiting once it is there: a script's form.submit() collects its data before any promise.
  main ??= await loading;
  await main.adopt(form);
}

/** A form that is sent before the rest has loaded must not leave with its password. */
function isUnattended(form: unknown): form is HTMLFormElement {
  return !main && isOptedIn(form) && !unclobbered(form).hasAttribute(SCRIPT_MARKER);
}

function withholdPasswords(event: FormDataEvent): void {
  if (isUnattended(event.target)) replacePasswords(event.target, event);
}

function holdUntilLoaded(event: SubmitEvent): void {
  const form = event.target;
  if (!isUnattended(form)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  adopt(form)
    .then(() => unclobbered(form).requestSubmit(event.submitter))
    .catch((error: unknown) => showError(form, error));
}

function passOnResult(): void {
  const accepted = verdictAtLoad();
  if (accepted === undefined) return;
  const message: ContentMessage = { type: "result", accepted };
  void chrome.runtime.sendMessage(message);
}

// Added before any script of the page runs, so the page's handlers all come after it.
addEventListener("submit", (event) => (main?.onSubmit ?? holdUntilLoaded)(event), true);
discoverForms(document, (form) => void adopt(form));
whenParsed(document, () => whenShown(passOnResult));

// The user opened the popup on a page whose form may have come late and never had the focus.
chrome.runtime.onMessage.addListener((command: { type: string }, _sender, respond) => {
  const forms = command.type === "scan" && !isPrerendering() ? optedInForms(document) : [];
  if (forms.length === 0) return false;
  void Promise.allSettled(forms.map(adopt)).then(() => respond(true));
  return true;
});
