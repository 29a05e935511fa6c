// Firefox's background is a page, and starts the engine's worker itself.
import { start } from "./browser/start.ts";
import { argon2InWorkers } from "./engine/local-argon2.ts";

start(argon2InWorkers(), { allCores: false, ready: () => Promise.resolve() });
