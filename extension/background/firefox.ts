// Firefox's background is a page, and starts the engine's worker itself.
import { start } from "./start.ts";
import { argon2InWorkers } from "./workers.ts";

start(argon2InWorkers(), () => Promise.resolve());
