import { type Argon2, createArgon2 } from "../../../lib/argon2/index.ts";

/** The engine of a context that can start workers. */
export function argon2InWorkers(): Argon2 {
  return createArgon2({
    workers: [() => new Worker("/worker.js")],
    locate: (file) => new URL(file, location.origin).href,
  });
}
