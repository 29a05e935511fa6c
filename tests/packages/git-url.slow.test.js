// Each install from a git URL builds the library afresh, so all extras share one.
import {
  describeNpmPackage,
  describePythonPackages,
  EXTRAS,
  installedVenv,
} from "../support/installed.js";
import { freshRepository } from "../support/packages.ts";

let repository;
beforeAll(async () => (repository = await freshRepository()));

describeNpmPackage(() => `git+file://${repository}`);

let venv;
function withEverything() {
  // With a host name, as older versions of pip demand.
  const url = `git+file://localhost${repository}`;
  return (venv ??= installedVenv(
    `clipaha[${Object.keys(EXTRAS).join()}] @ ${url}#subdirectory=server-demo`,
    `clipaha-host @ ${url}#subdirectory=native-host`,
  ));
}

describePythonPackages({ withClipaha: withEverything, withHost: withEverything });
