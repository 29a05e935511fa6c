// The only script that runs in every page. It finds opted-in forms, and loads main.ts for them. On
// any other page it sends nothing to the background, unless the page reports a login's result.
/// <reference types="chrome" />
import { discoverForms, isOptedIn, optedInForms, whenParsed } from "../../lib/form/discovery.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { replacePasswords } from "../../lib/form/form-data.ts";
import { settleMark } from "../../lib/form/marks.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { reportAtLoad } from "../../lib/form/result.ts";
import { showError } from "../../lib/form/status.ts";
import type { ContentMessage } from "../messages/content.ts";
import type * as Main from "./main.ts";

/** Chrome may prerender a page before a click, in a frame that the tab may never show. */
const isPrerendering = () => (unclobbered(document) as { prerendering?: boolean }).prerendering;

function whenShown(callback: () => void): void {
  if (isPrerendering()) unclobbered(document).addEventListener("prerenderingchange", callback);
  else callback();
}

let loading: Promise<typeof Main> | undefined;
let main: typeof Main | undefined;

async function adopt(form: HTMLFormElement): Promise<void> {
  // These two events do not leave a shadow root, so they are caught on the form itself.
  unclobbered(form).addEventListener("submit", holdUntilLoaded, true);
  unclobbered(form).addEventListener("formdata", withholdPasswords, true);
  // All forms wait on one promise, so they are adopted in the order in which they were found.
  loading ??= new Promise<void>(whenShown).then(
    () => import(chrome.runtime.getURL("content.js")) as Promise<typeof Main>,
  );
  // Once main.ts is loaded nothing is awaited, because form.submit() collects its data at once.
  main ??= await loading;
  await main.adopt(form);
}

/** Whether no script handles this form yet. Such a form must not be sent with its password. */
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
  const report = reportAtLoad();
  if (!report) return;
  settleMark(report);
  const message: ContentMessage = { type: "result", accepted: report.accepted };
  void chrome.runtime.sendMessage(message);
}

// Added before any script of the page runs, so the page's handlers all come after it.
addEventListener("submit", (event) => (main?.onSubmit ?? holdUntilLoaded)(event), true);
discoverForms(document, (form) => void adopt(form));
whenParsed(document, () => whenShown(passOnResult));

chrome.runtime.onMessage.addListener((command: { type: string }, _sender, respond) => {
  if (command.type === "origin") respond(location.origin);
  // The user opened the popup on a page whose form may have come late and never had the focus.
  const forms = command.type === "scan" && !isPrerendering() ? optedInForms(document) : [];
  if (forms.length === 0) return false;
  void Promise.allSettled(forms.map(adopt)).then(() => respond(true));
  return true;
});
