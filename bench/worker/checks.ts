// Failed logins to time, on Node and as a worker.
import { Site } from "../../lib/server/index.ts";

const site = new Site({ id: "example.com" });
const FIELDS = { hash: "ab".repeat(32) };
const RECORD = `clipaha1$medium$${"cd".repeat(32)}`;

/** Enough to stand out from the noise of a request. */
const CHECKS_PER_REQUEST = 20;

/** The leaky control makes the usual mistake: it checks nothing for an unknown user. */
export async function failLogin(known: boolean, leaky: boolean): Promise<void> {
  if (known || !leaky) await site.check(FIELDS, known ? RECORD : null);
}

export default {
  async fetch(request: Request): Promise<Response> {
    const [, known, leaky] = new URL(request.url).pathname.split("/").map(Number);
    for (let count = 0; count < CHECKS_PER_REQUEST; count++) await failLogin(!!known, !!leaky);
    return new Response();
  },
};
