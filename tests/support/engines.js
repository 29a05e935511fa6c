import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startNodeThread } from "../../lib/argon2/node-thread.ts";
import { ROOT } from "../../scripts/shell.js";
import { vectors } from "./vectors.ts";

export const built = (file) => pathToFileURL(join(ROOT, "dist", file)).href;

export const inputOf = ({ id, username, password, level, text }) => ({
  id,
  username,
  password,
  level,
  text,
});

/** A vector at `low` with Cyrillic and an emoji, for tests that need only one. */
export const SAMPLE = vectors.hashes.find(({ password }) => password.includes("🔑"));

/** Code that takes something away from the thread that runs it. */
export const WITHOUT = {
  // Only the kernel has SIMD, and only it imports `env.memory`.
  simd: `{
    const { compile } = WebAssembly;
    WebAssembly.compile = async (bytes) => {
      if (new TextDecoder().decode(bytes).includes("env")) throw new WebAssembly.CompileError("no SIMD");
      return compile(bytes);
    };
  }`,
  webAssembly: "delete globalThis.WebAssembly;",
};

/** A platform for `createArgon2` whose workers run `prelude` before the built worker. */
export function nodePlatform(prelude = "") {
  const source = `${prelude}; await import(${JSON.stringify(built("lib/node-worker.js"))});`;
  const url = new URL(`data:text/javascript,${encodeURIComponent(source)}`);
  return { workers: [() => startNodeThread(url)], locate: built, cores: 2 };
}
