// The worker serves Clipaha's files. It hands every other request to the one Durable Object, which
// holds the accounts.
import type { DurableObjectState } from "@cloudflare/workers-types";
import { Accounts } from "./accounts.ts";
import { app, type AppBindings } from "./app.ts";
import { Sessions } from "./sessions.ts";

interface Service {
  fetch(request: Request): Promise<Response>;
}

interface WorkerBindings {
  ASSETS: Service;
  SITE: { getByName(name: string): Service };
  SESSION_SECRET: string;
}

export class SiteObject {
  readonly #bindings: AppBindings;

  constructor({ storage }: DurableObjectState, { SESSION_SECRET }: WorkerBindings) {
    const [accounts, sessions] = [new Accounts(storage.sql), new Sessions(storage.sql)];
    this.#bindings = { accounts, sessions, secret: SESSION_SECRET };
  }

  fetch(request: Request): Response | Promise<Response> {
    return app.fetch(request, this.#bindings);
  }
}

export default {
  async fetch(request: Request, { ASSETS, SITE }: WorkerBindings): Promise<Response> {
    if (!new URL(request.url).pathname.startsWith("/clipaha")) {
      return SITE.getByName("site").fetch(request);
    }
    const asset = await ASSETS.fetch(request);
    const response = new Response(asset.body, asset);
    // The header lets clipaha-frame.html hash on every core, for pages that are not isolated.
    response.headers.set("Document-Isolation-Policy", "isolate-and-credentialless");
    return response;
  },
};
