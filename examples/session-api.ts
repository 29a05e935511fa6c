// The server of the React and Vue examples, as a Vite plug-in. It knows one user and keeps no
// session: examples/express is a whole server.
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Site } from "clipaha/server";
import type { Plugin } from "vite";

/** The password is "correct horse battery staple", hashed for the id localhost. */
const RECORDS = new Map([
  ["ann", "clipaha1$low$d678bdeaf66ad3c4f7b455a0e8bb0c1c0fa0513f744abf52731aa05c99fb836a"],
]);

const FRAME_FILES = { "clipaha-frame.html": "text/html", "clipaha-frame.js": "text/javascript" };

/** Resolves to the name that signed in, or to null. Rejects a request with no usable name. */
async function checkLogin(site: Site, request: IncomingMessage): Promise<string | null> {
  const fields = (await json(request)) as Record<string, unknown>;
  const username = site.username(fields.username);
  return (await site.check(fields, RECORDS.get(username), "password")) && username;
}

export function sessionApi(site: Site): Plugin {
  return {
    name: "session-api",
    config: () => ({
      server: { host: "127.0.0.1", port: Number(process.env.PORT ?? 8000), strictPort: true },
    }),
    configureServer({ middlewares }) {
      middlewares.use("/session", (request, response) => {
        checkLogin(site, request).then(
          (username) => response.writeHead(username ? 200 : 401).end(JSON.stringify({ username })),
          () => response.writeHead(400).end(),
        );
      });
      // A bundled app looks for the frame at the site's root, and hashes on every core in it.
      for (const [name, type] of Object.entries(FRAME_FILES)) {
        middlewares.use(`/${name}`, (_, response) => {
          response.setHeader("Content-Type", type);
          response.setHeader("Document-Isolation-Policy", "isolate-and-credentialless");
          response.end(readFileSync(`node_modules/clipaha/dist/${name}`));
        });
      }
    },
  };
}
