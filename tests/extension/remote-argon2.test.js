import { setImmediate as settle } from "node:timers/promises";
import {
  createRemoteArgon2,
  serveArgon2,
} from "../../extension/background/engine/remote-argon2.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";

const PARAMS = {
  password: Uint8Array.of(1, 255),
  salt: Uint8Array.of(2),
  passes: 1,
  memoryKiB: 8,
  lanes: 1,
};

/** An engine that the test answers for, behind ports that carry only JSON, as Chrome's do. */
function remoteEngine() {
  const far = { runs: [], warm: 0, connections: 0 };
  const engine = {
    run: (params, { signal }) =>
      new Promise((resolve, reject) => far.runs.push({ params, signal, resolve, reject })),
    warm() {
      far.warm++;
      return () => far.warm--;
    },
  };
  const argon2 = createRemoteArgon2(async () => {
    far.connections++;
    const listeners = [];
    const end = (index) => ({
      postMessage: (message) => listeners[1 - index](JSON.parse(JSON.stringify(message))),
      onMessage: { addListener: (listener) => (listeners[index] = listener) },
      onDisconnect: { addListener: (listener) => (far.die = listener) },
    });
    serveArgon2(engine, end(0));
    return end(1);
  });
  return { argon2, far };
}

test("bytes and errors cross the port intact", async () => {
  const { argon2, far } = remoteEngine();
  const runs = Promise.allSettled([argon2.run(PARAMS), argon2.run(PARAMS)]);
  await settle();
  const result = { tag: Uint8Array.of(0, 200), engine: "simd", threads: 2 };
  far.runs[1].reject(new ClipahaError("out-of-memory", "It needs 8 KiB."));
  far.runs[0].resolve(result);
  const [first, second] = await runs;
  expect(far.runs[0].params).toEqual(PARAMS);
  expect(first.value).toEqual(result);
  expect(second.reason).toMatchObject({ code: "out-of-memory", message: "It needs 8 KiB." });
});

test("cancelling and cooling reach the other end", async () => {
  const { argon2, far } = remoteEngine();
  const controller = new AbortController();
  const run = argon2.run(PARAMS, { signal: controller.signal });
  const cool = argon2.warm(8);
  await settle();
  expect(far.warm).toBe(1);
  controller.abort();
  cool();
  await expect(run).rejects.toMatchObject({ code: "aborted" });
  await settle();
  expect([far.runs[0].signal.aborted, far.warm]).toEqual([true, 0]);
});

test("an engine that dies fails its run, and the next run starts another", async () => {
  const { argon2, far } = remoteEngine();
  const run = argon2.run(PARAMS);
  await settle();
  far.die();
  await expect(run).rejects.toMatchObject({ code: "failed" });
  void argon2.run(PARAMS);
  await settle();
  expect([far.connections, far.runs.length]).toEqual([2, 2]);
});

test("an engine that cannot start fails the run", async () => {
  const argon2 = createRemoteArgon2(() => Promise.reject(new Error("No document")));
  await argon2.ready();
  await expect(argon2.run(PARAMS)).rejects.toMatchObject({ code: "failed" });
});
