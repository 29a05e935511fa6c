// Chrome's offscreen document. It lives as long as the service worker that opened it.
import { ENGINE_PORT } from "../messages/engine.ts";
import { serveArgon2 } from "./engine/remote-argon2.ts";
import { argon2InWorkers } from "./engine/local-argon2.ts";

const port = chrome.runtime.connect({ name: ENGINE_PORT });
port.onDisconnect.addListener(() => window.close());
serveArgon2(argon2InWorkers(), port);
