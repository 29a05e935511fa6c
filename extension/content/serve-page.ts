// The extension's end of the bridge. Any script of the page can speak here, so it is given only
// what the page has anyway: hashes of passwords that it supplies, and what the user filled into it.
import { type Answer, type Request, sendToPage, type ToExtension } from "../../lib/form/bridge.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import type { Login } from "../../lib/form/provider.ts";
import { explain } from "../../lib/form/status.ts";
import { hash, isConnected, tell } from "./background.ts";
import { parsePageMessage } from "./page-message.ts";
import { provider } from "./provider.ts";

const MAX_OPEN_REQUESTS = 8;

const open = new Map<number, AbortController>();

function loginOf({ id, username, level, text }: Login): Login {
  return { id, username, level, text };
}

function end(request: number): void {
  open.get(request)?.abort();
  open.delete(request);
}

async function work(form: HTMLFormElement, question: Request, request: number): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const answer = (message: Answer) => {
    if (!signal.aborted) sendToPage(form, { ...message, request });
  };
  open.set(request, controller);
  try {
    if (question.type === "warm") {
      provider.warm(form, question.level, signal);
      return;
    }
    if (question.type === "filled") {
      const filled = await provider.filled(form, loginOf(question), question.action);
      answer({ type: "done", hash: filled ?? null });
    } else {
      const input = { ...loginOf(question), password: question.password };
      const onProgress = (fraction: number) => answer({ type: "progress", fraction });
      answer({ type: "done", hash: await hash(input, { signal, onProgress }) });
    }
  } catch (error) {
    answer({ type: "refused", ...explain(error) });
  }
  if (!signal.aborted) end(request);
}

/** Returns whether the message is taken. A page that hears "no" does without the extension. */
function take(form: HTMLFormElement, message: ToExtension): boolean {
  switch (message.type) {
    case "ping":
      return open.has(message.request);
    case "end":
      end(message.request);
      return true;
    case "submitted":
      provider.submitted(form, loginOf(message), message.hash);
      return true;
    case "result":
      void tell(message);
      return true;
    default:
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
