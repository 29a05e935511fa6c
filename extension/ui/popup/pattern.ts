// A page's pattern is a program of the page's that reads a password which the page must not see.
// It can run for ever, or for a time that spells out the password. So it runs in a worker, and its
// answer is read only at fixed moments.
import type { PatternJob } from "./pattern-worker.ts";

/** The second wait is for a busy machine on which the worker has started late. */
const WAITS_MS = [250, 2750];

/** Resolves to the first password that fits. None fits a pattern that takes too long. */
export async function firstFitting(
  passwords: string[],
  pattern?: string,
): Promise<string | undefined> {
  if (pattern === undefined) return passwords[0];
  const worker = new Worker("/ui/pattern-worker.js");
  const answers: (string | undefined)[] = [];
  worker.onmessage = ({ data }: MessageEvent<string | undefined>) => answers.push(data);
  worker.postMessage({ pattern, passwords } satisfies PatternJob);
  for (const wait of WAITS_MS) {
    if (answers.length === 0) await new Promise((resolve) => setTimeout(resolve, wait));
  }
  worker.terminate();
  return answers[0];
}
