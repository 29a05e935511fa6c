// The page's end of the bridge: it asks the extension first, and hashes by itself if nothing comes.
import type { Hasher } from "../hash.ts";
import { ClipahaError } from "../scheme/index.ts";
import { type BridgeRequest, sendToExtension, type ToPage } from "./bridge.ts";
import { unclobbered } from "./dom.ts";
import { type FormHashOptions, fromExtension, type Provider } from "./provider.ts";
import { explainError } from "./status.ts";

/** An extension that is disabled or updated stops silently, so the page pings it while it waits. */
const PING_MS = 500;

type Done = ToPage & { type: "done" };

/**
 * Resolves to the extension's answer, or to nothing if `signal` aborts or the extension is absent,
 * dies or does not take the question. Rejects with the extension's error if it refuses.
 */
async function ask(
  form: HTMLFormElement,
  question: BridgeRequest,
  { signal, onProgress }: FormHashOptions = {},
): Promise<Done | undefined> {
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
        else if (answer.type === "done") resolve(answer);
        else reject(new ClipahaError(answer.code, answer.message, answer));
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

function hashIn(answer?: Done): string | undefined {
  return /^[\da-f]{64}$/.exec(answer?.hash ?? "")?.[0];
}

export function pageProvider(hasher: Hasher): Omit<Provider, "claim" | `load${string}`> {
  return {
    prepared: async (form) => (await ask(form, { type: "prepared" }))?.fields,
    async hash(form, input, options) {
      options.signal?.throwIfAborted();
      const type = options.early ? "hash-early" : "hash";
      const hash = await ask(form, { type, ...input }, options).then(hashIn, (error: unknown) => {
        // The user cancelled in the extension's popup, and wants no hash from here either.
        if (explainError(error).code === "aborted") throw error;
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
    filled: (form, identity, action, isNew) =>
      ask(form, { type: isNew ? "filled-new" : "filled", ...identity, action }).then(hashIn),
    submitted: (form, submission) => sendToExtension(form, { type: "submitted", ...submission }),
  };
}
