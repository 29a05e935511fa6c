// The extension's client of the native host. It knows nothing of tabs: decision.ts says who may
// ask.
import { canonicalPassword, canonicalUsername } from "../../lib/scheme/index.ts";
import { HostClient } from "./client.ts";
import { HostError } from "./errors.ts";
import {
  type HashPassword,
  type HostPlatform,
  MANAGERS,
  type NativeHost,
  type Problem,
  type SaveRequest,
  type SignInRequest,
  type SignInResult,
} from "./types.ts";

export { HOST_ERROR_CODES, HostError, type HostErrorCode } from "./errors.ts";
export * from "./types.ts";

export function createHost(platform: HostPlatform): NativeHost {
  const client = new HostClient(platform);
  return {
    status: () =>
      client.call("status", {}).then(
        (status) => ({ connected: true, ...status }),
        (error: unknown) => ({ connected: false, problem: problemOf(error) }),
      ),
    list: (origin, manager) =>
      client
        .call("list", { origin, managers: manager ? [manager] : MANAGERS })
        .catch((error: unknown) => ({ entries: [], managers: [], problem: problemOf(error) })),
    async unlock(manager, masterPassword = "") {
      await client.call("unlock", { manager, masterPassword });
    },
    signIn: (request, hash) => signIn(client, request, hash),
    async accepted({ ticket, hash }, { withdraw = false } = {}) {
      return (await client.call("store", { ticket, hash, withdraw })).warning;
    },
    async save(request) {
      const { manager, key = null, password } = request;
      const result = await client.call("save", { ...formFields(request), manager, key, password });
      if (result.kind !== "saved") return result;
      const username = fromEntry(() => canonicalUsername(result.username, request.text));
      return { ...result, username };
    },
    async settle({ manager, key, origin, id, ticket, hash = null }, accepted, options) {
      const { withdraw = false } = options ?? {};
      const result = accepted
        ? await client.call("settle", { manager, key, origin, id, ticket, hash, withdraw })
        : await client.call("discard", { manager, key, origin });
      return result.warning;
    },
    async rename({ manager, key, origin, id, username }) {
      await client.call("rename", { manager, key, origin, id, username });
    },
    async setWriteBack(writeBack) {
      await client.call("configure", { writeBack });
    },
    close: () => client.close(),
  };
}

function formFields(request: SignInRequest | SaveRequest) {
  const {
    origin,
    id,
    text,
    level,
    username = "",
    confirmed = false,
    masterPassword = "",
  } = request;
  return { origin, id, text, level, username, confirmed, masterPassword };
}

/** Gets the hashes for a manager's entry. If the host sends the password, it is only hashed. */
async function signIn(
  client: HostClient,
  request: SignInRequest,
  hashPassword: HashPassword,
): Promise<SignInResult> {
  const { entry, id, text, level, previousLevels = [], hashAs, aliases = [] } = request;
  const otherNames = hashAs !== undefined || aliases.length > 0;
  const answer = await client.call("get", {
    ...formFields(request),
    ...{ manager: entry.manager, key: entry.key, previousLevels, otherNames },
  });
  if (answer.kind === "confirm" || answer.kind === "reprompt") return answer;

  const { username: spelling, pending, ticket } = answer;
  const username = fromEntry(() => canonicalUsername(spelling, text));
  const name = hashAs ?? username;
  const resultFor = (hash: string): SignInResult & { kind: "hash" } => {
    // The record holds the hash under the entry's own name, and no other.
    const receipt = ticket === null ? null : { ticket, hash: name === username ? hash : null };
    return { kind: "hash", username, spelling, pending, hash, previous: {}, aliases: [], receipt };
  };
  if (answer.kind === "hash") return resultFor(answer.hash);

  const password = fromEntry(() => canonicalPassword(answer.password, text));
  const input = { id, username: name, password, text, level };
  const result = resultFor(await hashPassword(input));
  for (const lower of answer.previousLevels) {
    result.previous[lower] = await hashPassword({ ...input, level: lower });
  }
  for (const alias of aliases) {
    const hash = alias === name ? result.hash : await hashPassword({ ...input, username: alias });
    result.aliases.push({ username: alias, hash });
  }
  return result;
}

/** Text that the scheme refuses is the entry's fault here, not the page's. */
function fromEntry(canonical: () => string): string {
  try {
    return canonical();
  } catch (error) {
    throw new HostError("bad-entry", `${(error as Error).message} Mend the entry in its manager.`);
  }
}

function problemOf(error: unknown): Problem {
  const { code, message } = error as HostError;
  return { code, message };
}
