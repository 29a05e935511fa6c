// The site on workerd, with its users in D1.
import type { D1Database } from "@cloudflare/workers-types";
import { createAuth } from "./auth.ts";

interface Bindings {
  DB: D1Database;
  BETTER_AUTH_SECRET: string;
}

let auth: Awaited<ReturnType<typeof createAuth>> | undefined;

export default {
  async fetch(request: Request, { DB, BETTER_AUTH_SECRET }: Bindings): Promise<Response> {
    auth ??= await createAuth({ database: DB, secret: BETTER_AUTH_SECRET });
    return auth.handler(request);
  },
};
