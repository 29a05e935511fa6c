// From a manager's entry to a hash. The password, if the host sends one, goes no further than here.
import { canonicalPassword, canonicalUsername, type Level } from "../../lib/scheme/index.ts";
import type { Client } from "./client.ts";
import { HostError } from "./errors.ts";
import type { HashPassword, SignInRequest, SignInResult } from "./types.ts";

/** Text that the scheme refuses is the entry's fault here, not the page's. */
function fromEntry(canonical: () => string): string {
  try {
    return canonical();
  } catch (error) {
    throw new HostError("bad-entry", `${(error as Error).message} Mend the entry in its manager.`);
  }
}

export async function signIn(
  client: Client,
  request: SignInRequest,
  hashPassword: HashPassword,
): Promise<SignInResult> {
  const { entry, origin, id, text, level, previousLevels = [] } = request;
  const answer = await client.call("get", {
    manager: entry.manager,
    key: entry.key,
    origin,
    id,
    text,
    level,
    username: request.username,
    confirmed: request.confirmed,
    masterPassword: request.masterPassword,
  });
  if (answer.kind === "confirm" || answer.kind === "reprompt") return answer;

  const username = fromEntry(() => canonicalUsername(answer.username, text));
  const previous: Partial<Record<Level, string>> = {};
  let hash: string;
  if (answer.kind === "hash") {
    hash = answer.hash;
  } else {
    const password = fromEntry(() => canonicalPassword(answer.password, text));
    hash = await hashPassword({ id, username, password, text, level });
    for (const lower of previousLevels) {
      previous[lower] = await hashPassword({ id, username, password, text, level: lower });
    }
  }
  const receipt = answer.ticket === null ? null : { ticket: answer.ticket, hash };
  return { kind: "hash", username, hash, previous, receipt };
}
