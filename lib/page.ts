// The entry point of dist/clipaha.js: handles the page's forms and defines the global `Clipaha`.

import { createApi } from "./api.ts";
import { ClipahaError } from "./scheme/index.ts";
import { runScript } from "./script.ts";

runScript((host) => {
  const { hash, attach, report, watch } = createApi(host);
  Object.assign(self, { Clipaha: { hash, attach, report, ClipahaError } });
  watch(document);
});
