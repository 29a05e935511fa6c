import type { RunOptions } from "../argon2/index.ts";
import type { Hasher } from "../hash.ts";
import type { Proof } from "../proof/proof.ts";
import { ClipahaError } from "../scheme/index.ts";
import { type Request, sendToExtension, type ToPage } from "./bridge.ts";
import { unclobbered } from "./dom.ts";
import { SCRIPT_MARKER } from "./markup.ts";
import { fromExtension, type Provider } from "./provider.ts";
import { explain } from "./status.ts";

/** An extension that is disabled or updated stops without a word, so the page keeps asking. */
const PING_MS = 500;

/** Shared by all copies of the script in a page, of which the first to meet a form keeps it. */
const OWNER = Symbol.for("clipaha");

/**
 * Resolves to the extension's hash, or to nothing if the extension is absent or dies or `signal`
 * aborts. Rejects with the extension's error if it refuses.
 */
async function ask(
  form: HTMLFormElement,
  question: Request,
  { signal, onProgress }: RunOptions = {},
): Promise<string | undefined> {
  const request = Math.random();
  const asking = new AbortController();
  let pings: ReturnType<typeof setInterval> | undefined;
  try {
    return await new Promise((resolve, reject) => {
      const giveUp = () => resolve(undefined);
      const onAnswer = (event: Event) => {
        const answer = JSON.parse((event as CustomEvent<string>).detail) as ToPage;
        if (answer.request !== request) return;
        if (answer.type === "progress") onProgress?.(answer.fraction);
        else if (answer.type === "refused")
          reject(new ClipahaError(answer.code, answer.message, answer));
        else resolve(/^[\da-f]{64}$/.exec(answer.hash ?? "")?.[0]);
      };
      unclobbered(form).addEventListener("clipaha:to-page", onAnswer, { signal: asking.signal });
      signal?.addEventListener("abort", giveUp);
      pings = setInterval(() => {
        if (!sendToExtension(form, { type: "ping", request })) giveUp();
      }, PING_MS);
      if (!sendToExtension(form, { ...question, request })) giveUp();
    });
  } finally {
    clearInterval(pings);
    asking.abort();
    sendToExtension(form, { type: "end", request });
  }
}

/** The page's script asks the extension first, and uses `hasher` when no hash comes of that. */
export function pageProvider(hasher: Hasher, loadSpake2plus: () => Promise<Proof>): Provider {
  const provider: Provider = {
    claim(form: HTMLFormElement & { [OWNER]?: Provider }) {
      unclobbered(form).toggleAttribute(SCRIPT_MARKER, true);
      return (form[OWNER] ??= provider) === provider;
    },
    async hash(form, input, options) {
      options.signal?.throwIfAborted();
      const hash = await ask(form, { type: "hash", ...input }, options).catch((error: unknown) => {
        // The user cancelled in the extension's popup, and wants no hash from here either.
        if (explain(error).code === "aborted") throw error;
      });
      options.signal?.throwIfAborted();
      return hash ? fromExtension(hash) : hasher.hash({ ...input, ...options });
    },
    warm(form, level, signal) {
      const request = Math.random();
      const letGo = sendToExtension(form, { type: "warm", level, request })
        ? () => sendToExtension(form, { type: "end", request })
        : hasher.warm(level);
      signal.addEventListener("abort", letGo);
    },
    filled: (form, login, action) => ask(form, { type: "filled", ...login, action }),
    submitted: (form, login, hash) => sendToExtension(form, { type: "submitted", ...login, hash }),
    loadSpake2plus,
  };
  return provider;
}
