// The entry point for Node, with the exports of index.ts. Its URLs are relative to dist/lib/node.js.

import { availableParallelism } from "node:os";
import { createApi } from "./api.ts";
import { startNodeThread } from "./argon2/node-thread.ts";

export { ClipahaError } from "./scheme/index.ts";

export const { hash, makeCredential, attach, credentials, report, translate } = createApi(
  {
    workers: [() => startNodeThread(new URL("./node-worker.js", import.meta.url))],
    locate: (file) => new URL(`../${file}`, import.meta.url).href,
    cores: availableParallelism(),
  },
  () => import("./password-strength.ts"),
);
