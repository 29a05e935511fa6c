// Failed logins to time, on Node and as a worker.
import { nameDigest, writeCredential } from "../../lib/scheme/credential.ts";
import { Site } from "../../lib/server/index.ts";
import { writeRecord } from "../../lib/server/records.ts";

const site = new Site({ id: "example.com" });
const { id, level, text } = site;
const guess = { purpose: "current", username: "ann", hash: "ab".repeat(32) } as const;
const FIELDS = { hash: writeCredential({ id, level, text, ...guess }) };
const RECORD = writeRecord(
  [[nameDigest("ann"), "cd".repeat(32)]],
  level,
  new Uint8Array(8).fill(1),
);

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
