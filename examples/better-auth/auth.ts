// The server's half. Without the lines that name Clipaha, it is an ordinary better-auth application.
import { betterAuth, type BetterAuthOptions } from "better-auth";
import { getMigrations } from "better-auth/db/migration";
import { username } from "better-auth/plugins";
import { clipaha } from "clipaha/better-auth";

type Host = Pick<BetterAuthOptions, "database" | "secret">;

/** A real site sends mail. */
function printLink({ url }: { url: string }): Promise<void> {
  console.log(`Mail: ${url}`);
  return Promise.resolve();
}

export async function createAuth(host: Host) {
  const options = {
    ...host,
    baseURL: { allowedHosts: ["localhost:*"], protocol: "http", fallback: "http://localhost:8000" },
    emailAndPassword: {
      enabled: true,
      sendResetPassword: printLink,
      revokeSessionsOnPasswordReset: true,
    },
    emailVerification: { sendVerificationEmail: printLink },
    user: { changeEmail: { enabled: true } },
    plugins: [
      clipaha({ id: "localhost", level: "medium", legacy: true }), // A new site needs no `legacy`.
      username(),
    ],
  } satisfies BetterAuthOptions;
  await (await getMigrations(options)).runMigrations();
  return betterAuth(options);
}
