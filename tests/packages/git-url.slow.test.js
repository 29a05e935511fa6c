// Each install from a git URL builds the library afresh.
import { describeNpmPackage, describePythonPackages } from "../support/installed.js";
import { freshRepository } from "../support/packages.ts";

let repository;
beforeAll(async () => (repository = await freshRepository()));

describeNpmPackage(() => `git+file://${repository}`);

// With a host name, as older versions of pip demand.
describePythonPackages(() => [
  `clipaha[gate,django] @ git+file://localhost${repository}#subdirectory=server-demo`,
  `clipaha-host @ git+file://localhost${repository}#subdirectory=native-host`,
]);
