// Firefox's background is a page, and starts the engine's worker itself.
import { startBackground } from "./browser/start.ts";
import { argon2InWorkers } from "./engine/local-argon2.ts";

startBackground(argon2InWorkers(), { allCores: false, ready: () => Promise.resolve() });
