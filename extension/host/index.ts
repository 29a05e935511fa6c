// The extension's client of the native host. It knows nothing of tabs: decision.ts says who may
// ask.
import { canonicalPassword, canonicalUsername, type Level } from "../../lib/scheme/index.ts";
import { HostClient } from "./client.ts";
import { HostError } from "./errors.ts";
import {
  type EntryListing,
  type HashPassword,
  type HostPlatform,
  type Manager,
  MANAGERS,
  type NativeHost,
  type Problem,
  type SignInRequest,
  type SignInResult,
} from "./types.ts";

export { HOST_ERROR_CODES, HostError, type HostErrorCode } from "./errors.ts";
export * from "./types.ts";

const NO_ENTRIES: EntryListing = { entries: [], managers: [] };

export function createHost(platform: HostPlatform): NativeHost {
  const client = new HostClient(platform);
  /** The listings of all managers that are under way, by origin. */
  const wholeListings = new Map<string, Promise<EntryListing>>();

  /** A host of revision 1 knows no `hello`, saves no password, and lists all managers at once. */
  async function isRevision1(): Promise<boolean> {
    try {
      await client.call("hello", {});
      return false;
    } catch (error) {
      if ((error as HostError).code === "bad-frame") return true;
      throw error;
    }
  }

  /** Concurrent callers share one request, or KeePassXC would show its dialog once for each. */
  function listAll(origin: string): Promise<EntryListing> {
    const listing =
      wholeListings.get(origin) ??
      client
        .call("list", { origin, managers: MANAGERS })
        .finally(() => wholeListings.delete(origin));
    wholeListings.set(origin, listing);
    return listing;
  }

  async function listOne(origin: string, manager: Manager): Promise<EntryListing> {
    if (!(await isRevision1())) return client.call("list", { origin, managers: [manager] });
    const { entries, managers } = await listAll(origin);
    const isWanted = (each: { manager: Manager }) => each.manager === manager;
    return { entries: entries.filter(isWanted), managers: managers.filter(isWanted) };
  }

  return {
    status: () =>
      client.call("status", { managers: MANAGERS }).then(
        (status) => ({ connected: true, ...status }),
        (error: unknown) => ({ connected: false, problem: problemOf(error) }),
      ),
    list: (origin) => listAll(origin).catch(() => NO_ENTRIES),
    listOne: (origin, manager) =>
      listOne(origin, manager).catch((error: unknown) => ({
        ...NO_ENTRIES,
        problem: problemOf(error),
      })),
    async unlock(manager, masterPassword) {
      await client.call("unlock", { manager, masterPassword });
    },
    signIn: (request, hash) => signIn(client, request, hash),
    async accepted({ ticket, hash }) {
      await client.call("store", { ticket, hash });
    },
    async save(request) {
      if (await isRevision1()) {
        throw new HostError("version", "This host cannot save passwords. Update clipaha-host.");
      }
      const result = await client.call("save", request);
      if (result.kind !== "saved") return result;
      const username = fromEntry(() => canonicalUsername(result.username, request.text));
      return { ...result, username };
    },
    async settle(saved, accepted) {
      await client.call("settle", { ...saved, accepted });
    },
    async setWriteBack(writeBack) {
      await client.call("configure", { writeBack });
    },
    close: () => client.close(),
  };
}

/** Gets the hash for a manager's entry. If the host sends the password, it is only hashed. */
async function signIn(
  client: HostClient,
  request: SignInRequest,
  hashPassword: HashPassword,
): Promise<SignInResult> {
  const { entry, previousLevels = [], ...rest } = request;
  const { id, text, level } = request;
  const { manager, key } = entry;
  const answer = await client.call("get", { ...rest, manager, key, previousLevels });
  if (answer.kind === "confirm" || answer.kind === "reprompt") return answer;

  const username = fromEntry(() => canonicalUsername(answer.username, text));
  const result = (hash: string) => {
    const receipt = answer.ticket === null ? null : { ticket: answer.ticket, hash };
    return { kind: "hash", username, hash, receipt } as const;
  };
  if (answer.kind === "hash") return { ...result(answer.hash), previous: {} };

  const password = fromEntry(() => canonicalPassword(answer.password, text));
  const hash = await hashPassword({ id, username, password, text, level });
  const permittedLevels = answer.previousLevels;
  const previous: Partial<Record<Level, string>> = {};
  for (const lower of permittedLevels ?? previousLevels) {
    previous[lower] = await hashPassword({ id, username, password, text, level: lower });
  }
  return { ...result(hash), previous, permittedLevels };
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
