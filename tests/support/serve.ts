import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "../../scripts/shell.js";

export interface Recorded {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A bare string is a page, or whatever the path's extension says. */
export type Reply =
  string | { body?: string | Uint8Array; status?: number; headers?: Record<string, string> };

export type Routes = Record<string, Reply | ((request: Recorded) => Reply | Promise<Reply>)>;

export interface Site {
  port: number;
  /** Every request so far. */
  requests: Recorded[];
  /** May be changed while the site runs. */
  routes: Routes;
  url(path?: string, host?: string): string;
  close(): Promise<void>;
}

/** The headers that give a page shared memory. */
export const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** The route that gives a page without those headers every core, in Chromium. */
export const FRAME_ROUTES: Routes = {
  "/clipaha-frame.html": () => ({
    body: readFileSync(join(ROOT, "dist/clipaha-frame.html")),
    headers: { "Document-Isolation-Policy": "isolate-and-credentialless" },
  }),
};

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".mjs": "text/javascript; charset=utf-8",
  ".wasm": "application/wasm",
};

async function record(request: IncomingMessage): Promise<Recorded> {
  const { method = "GET", headers } = request;
  const url = new URL(request.url ?? "/", `http://${headers.host ?? "localhost"}`);
  return { method, url, headers, body: await text(request) };
}

/** Serves `routes` by path on a free loopback port, and any other path from `folder`. */
export async function serve(
  routes: Routes = {},
  { headers = {}, folder = join(ROOT, "dist") }: { headers?: object; folder?: string } = {},
): Promise<Site> {
  const requests: Recorded[] = [];

  async function answer(request: Recorded): Promise<Exclude<Reply, string>> {
    const { pathname } = request.url;
    const route = routes[pathname];
    const reply = typeof route === "function" ? await route(request) : route;
    if (reply !== undefined) return typeof reply === "string" ? { body: reply } : reply;
    const file = join(folder, pathname);
    return extname(file) && existsSync(file) ? { body: readFileSync(file) } : { status: 404 };
  }

  const server = createServer((incoming, response) => {
    record(incoming)
      .then(async (request) => {
        requests.push(request);
        const reply = await answer(request);
        const type = TYPES[extname(request.url.pathname)] ?? "text/html; charset=utf-8";
        response.writeHead(reply.status ?? 200, {
          "Content-Type": type,
          ...headers,
          ...reply.headers,
        });
        response.end(reply.body);
      })
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    port,
    requests,
    routes,
    url: (path = "/", host = "localhost") => `http://${host}:${port}${path}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
