// The extension's side of the native host. It knows nothing of tabs: who may ask is not decided here.
import { createClient } from "./client.ts";
import type { HostError } from "./errors.ts";
import { signIn } from "./sign-in.ts";
import type { Host, HostPlatform } from "./types.ts";

export { HOST_ERROR_CODES, HostError, type HostErrorCode } from "./errors.ts";
export * from "./types.ts";

export function createHost(platform: HostPlatform): Host {
  const client = createClient(platform);
  return {
    async status() {
      try {
        return { connected: true, ...(await client.call("status", {})) };
      } catch (error) {
        const { code, message } = error as HostError;
        return { connected: false, problem: { code, message } };
      }
    },
    // Signing in must work without the host, so its faults show only in `status`.
    list: (origin) => client.call("list", { origin }).catch(() => ({ entries: [], managers: [] })),
    async unlock(manager, masterPassword) {
      await client.call("unlock", { manager, masterPassword });
    },
    signIn: (request, hash) => signIn(client, request, hash),
    async accepted({ ticket, hash }) {
      await client.call("store", { ticket, hash });
    },
    async setWriteBack(writeBack) {
      await client.call("configure", { writeBack });
    },
    close: () => client.close(),
  };
}
