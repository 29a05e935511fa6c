// The extension's end of the bridge. Any script of the page can speak here, so it is given only
// what the page has anyway: hashes of passwords that it supplies, and what the user filled into it.
import {
  type BridgeAnswer,
  type BridgeRequest,
  sendToPage,
  type ToExtension,
} from "../../lib/form/bridge.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import type { FormHashOptions, HashIdentity } from "../../lib/form/provider.ts";
import { explainError } from "../../lib/form/status.ts";
import { hash, isConnected } from "./background-client.ts";
import { attacher, contentProvider } from "./content-provider.ts";
import { parsePageMessage } from "./page-message.ts";
import { reportResult } from "./result-watch.ts";

const MAX_OPEN_REQUESTS = 8;

const open = new Map<number, AbortController>();
let isPageFaster = false;

/** Firefox gives the background one thread. A page that can share memory then hashes by itself. */
export function compareSpeed(backgroundHasAllCores = true): void {
  isPageFaster = !backgroundHasAllCores && crossOriginIsolated && navigator.hardwareConcurrency > 1;
}

function identityOf({ id, username, level, text }: HashIdentity): HashIdentity {
  return { id, username, level, text };
}

function end(request: number): void {
  open.get(request)?.abort();
  open.delete(request);
}

async function answerTo(
  form: HTMLFormElement,
  question: Exclude<BridgeRequest, { type: "warm" }>,
  options: FormHashOptions,
): Promise<BridgeAnswer> {
  switch (question.type) {
    case "prepared":
      return { type: "done", hash: null, fields: attacher.attach(form).handOver() };
    case "filled":
    case "filled-new": {
      const isNew = question.type === "filled-new";
      const filled = await contentProvider.filled(
        form,
        identityOf(question),
        question.action,
        isNew,
      );
      return { type: "done", hash: filled ?? null };
    }
    default: {
      const input = { ...identityOf(question), password: question.password };
      const early = question.type === "hash-early";
      return { type: "done", hash: await hash(input, { ...options, early }) };
    }
  }
}

async function work(
  form: HTMLFormElement,
  question: BridgeRequest,
  request: number,
): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const answer = (message: BridgeAnswer) => {
    if (!signal.aborted) sendToPage(form, { ...message, request });
  };
  open.set(request, controller);
  if (question.type === "warm") {
    contentProvider.warm(form, question.level, signal);
    return;
  }
  try {
    const onProgress = (fraction: number) => answer({ type: "progress", fraction });
    answer(await answerTo(form, question, { signal, onProgress }));
  } catch (error) {
    answer({ type: "refused", ...explainError(error) });
  }
  if (!signal.aborted) end(request);
}

/**
 * Returns whether the message is taken. If not, the page's script goes on without the extension.
 */
function take(form: HTMLFormElement, message: ToExtension): boolean {
  switch (message.type) {
    case "ping":
      return open.has(message.request);
    case "end":
      end(message.request);
      return true;
    case "submitted": {
      const { hash, spelling, aliases } = message;
      contentProvider.submitted(form, { ...identityOf(message), hash, spelling, aliases });
      return true;
    }
    case "result":
      reportResult(message.accepted);
      return true;
    default:
      if (isPageFaster && ["hash", "hash-early", "warm"].includes(message.type)) return false;
      if (open.size >= MAX_OPEN_REQUESTS || open.has(message.request)) return false;
      void work(form, message, message.request);
      return true;
  }
}

/** Answers the messages that a page's script fires on the form. */
export function servePage(form: HTMLFormElement): void {
  unclobbered(form).addEventListener("clipaha:to-extension", (event) => {
    const message = parsePageMessage((event as CustomEvent<unknown>).detail);
    if (message && isConnected() && take(form, message)) event.preventDefault();
  });
}
