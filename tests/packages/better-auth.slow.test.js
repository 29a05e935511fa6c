// The JavaScript of docs/better-auth.md as it stands there, on the packed library and with real hashes.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { installedPackage, output } from "../support/packages.ts";
import { snippet } from "../support/snippets.ts";

const guide = (containing) => snippet("better-auth.md", containing).replace('"medium"', '"low"');

let project;
beforeAll(async () => {
  project = await installedPackage();
  symlinkSync(join(ROOT, "node_modules/better-auth"), join(project, "node_modules/better-auth"));
});

test("the snippets sign a user up, sign him in and change his address", async () => {
  const program = `
    import { memoryAdapter } from "better-auth/adapters/memory";
    const [baseURL, typed] = ["http://localhost", "correct horse battery staple"];
    const options = {
      baseURL,
      database: memoryAdapter({ user: [], session: [], account: [], verification: [] }),
      logger: { disabled: true },
      emailAndPassword: { enabled: true },
      user: { changeEmail: { enabled: true, updateEmailWithoutVerification: true } },
    };
    let cookie = "";
    async function customFetchImpl(url, { method, body }) {
      const headers = { cookie, origin: baseURL, "content-type": "application/json" };
      const response = await auth.handler(new Request(url, { method, body, headers }));
      cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? cookie;
      return response;
    }
    const clientOptions = { baseURL, fetchOptions: { customFetchImpl } };
    ${["betterAuth({", "createAuthClient({", "makeCredential(", "addNames(", "haveIBeenPwned()"].map(guide).join("")}
    await betterAuth({ ...options, plugins }).$context;

    const signIn = (email) => authClient.signIn.email({ email, password: typed });
    const answers = [
      await signIn(email),
      await changeEmail("rob@example.com", "not the password"),
      await changeEmail("rob@example.com", typed),
      await signIn("rob@example.com"),
    ];
    console.log(JSON.stringify(answers.map(({ error }) => error?.code)));`;
  writeFileSync(join(project, "main.js"), program);
  const codes = JSON.parse(await output(project, process.execPath, "main.js"));
  expect(codes).toEqual([null, "INVALID_PASSWORD", null, null]);
});

test("both entry points have types, which leave those of other plug-ins as they were", async () => {
  const program = `
    import { betterAuth } from "better-auth";
    import { createAuthClient } from "better-auth/client";
    import { usernameClient } from "better-auth/client/plugins";
    import { username } from "better-auth/plugins";
    import { clipaha } from "clipaha/better-auth";
    import { clipahaClient } from "clipaha/better-auth/client";

    const auth = betterAuth({ plugins: [clipaha({ id: "example.com" }), username()] });
    const client = createAuthClient({ plugins: [clipahaClient(), usernameClient()] });
    await auth.api.signInUsername({ body: { username: "ann", password: "" } });
    await client.signIn.username({ username: "ann", password: "" });
    (await client.clipaha.account()).data?.missing satisfies string[] | undefined;
    // @ts-expect-error
    clipaha({ id: "example.com", level: "none" });
    // @ts-expect-error
    await client.clipaha.addNames({});`;
  writeFileSync(join(project, "main.ts"), program);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "main.ts"];
  expect(await output(project, join(ROOT, "node_modules/.bin/tsc"), ...flags)).toBe("");
});
