// The entry point of dist/clipaha.js: handles the page's forms and defines the global `Clipaha`.

import { createApi, importFile } from "./api.ts";
import { ClipahaError } from "./scheme/index.ts";
import { runScript } from "./script.ts";

runScript((host) => {
  const { watch, ...functions } = createApi(host, () =>
    importFile(host.locate("clipaha-policy.js")),
  );
  Object.assign(self, { Clipaha: { ...functions, ClipahaError } });
  watch(document);
});
