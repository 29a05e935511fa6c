// Runs one peer once, loading only that peer's code; or measures the kernel's limits.

import { bytesToHex } from "@noble/hashes/utils.js";
import type { runOnce } from "../../lib/argon2/fallbacks/argon2-browser.ts";
import {
  type Argon2Params,
  argon2Params,
  canonicalInput,
  HASH_BYTES,
} from "../../lib/scheme/index.ts";
import { type Peer, SODIUM_SALT_BYTES, type Task } from "./protocol.ts";

const PEERS: Record<Peer, (params: Argon2Params, password: string) => Promise<Uint8Array>> = {
  async "@phi-ag/argon2"({ salt, passes, memoryKiB, lanes }, password) {
    const { default: load } = await import("@phi-ag/argon2/fetch");
    const options = { salt, timeCost: passes, memoryCost: memoryKiB, parallelism: lanes };
    return (await load("/phi-ag.wasm")).hash(password, { ...options, hashLength: HASH_BYTES }).hash;
  },

  async "hash-wasm"({ password, salt, passes, memoryKiB, lanes }) {
    const { argon2id } = await import("hash-wasm");
    const options = { iterations: passes, memorySize: memoryKiB, parallelism: lanes };
    return argon2id({ password, salt, ...options, hashLength: HASH_BYTES, outputType: "binary" });
  },

  async argon2id({ password, salt, passes, memoryKiB, lanes }) {
    const { default: setup } = await import("argon2id/lib/setup.js");
    const load = (imports: WebAssembly.Imports) =>
      WebAssembly.instantiateStreaming(fetch("/argon2id.wasm"), imports);
    const options = { passes, memorySize: memoryKiB, parallelism: lanes, tagLength: HASH_BYTES };
    return (await setup(load, load))({ password, salt, ...options });
  },

  async "libsodium.js"({ password, salt, passes, memoryKiB }) {
    const { default: sodium } = await import("libsodium-wrappers-sumo");
    await sodium.ready;
    const shortSalt = salt.slice(0, SODIUM_SALT_BYTES);
    const algorithm = sodium.crypto_pwhash_ALG_ARGON2ID13;
    return sodium.crypto_pwhash(
      HASH_BYTES,
      password,
      shortSalt,
      passes,
      memoryKiB * 1024,
      algorithm,
    );
  },

  async "argon2-browser"(params) {
    const url = "/clipaha-argon2-browser.js";
    return ((await import(url)) as { runOnce: typeof runOnce }).runOnce(params);
  },
};

async function answer({ peer, task }: { peer?: Peer; task: Task }) {
  const params = argon2Params(canonicalInput(task));
  if (peer) return bytesToHex(await PEERS[peer](params, task.password));
  return (await import("./limits.ts")).measureLimits(params);
}

self.onmessage = ({ data }: MessageEvent<Parameters<typeof answer>[0]>) => {
  answer(data).then(
    (value) => {
      postMessage({ value });
    },
    (error: unknown) => {
      postMessage({ error: String(error) });
    },
  );
};
