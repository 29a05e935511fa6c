import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, jest, test } from "@jest/globals";
import { challenge } from "../../lib/proof/challenge.ts";

const vectors = JSON.parse(readFileSync(new URL("../vectors.json", import.meta.url), "utf8"));
const [login] = vectors.challenges;
const endpoint = new URL("http://lamp.test/nonce");
const answering = (body, init) => jest.fn(async () => new Response(body, init));

function prove({ username, hash, nonce }, overrides) {
  return challenge({
    id: "device:00112233445566778899aabbccddeeff",
    username,
    endpoint,
    current: { name: "hash", hash },
    fields: new FormData(),
    signal: new AbortController().signal,
    fetch: answering(nonce),
    ...overrides,
  });
}

describe("the challenge proof", () => {
  test.each(vectors.challenges)("matches the vector for $username", async (vector) => {
    const next = vectors.hashes.find(({ verifier }) => verifier === vector.new_verifier);
    const fields = await prove(vector, { next: next && { name: "new_hash", hash: next.hash } });
    expect(fields).toEqual({
      nonce: vector.nonce,
      hash: vector.current,
      new_hash: vector.new || undefined,
    });
  });

  test("a registration submits the verifier and asks for no nonce", async () => {
    const fetch = answering("");
    const next = { name: "hash", hash: login.hash };
    expect(await prove(login, { current: undefined, next, fetch })).toEqual({
      hash: createHash("sha256").update(login.hash, "hex").digest("hex"),
    });
    expect(fetch).not.toHaveBeenCalled();
  });

  test("takes the nonce from the endpoint itself, never from a cache or a redirect", async () => {
    const fetch = answering(login.nonce);
    await prove(login, { fetch });
    expect(fetch).toHaveBeenCalledWith(
      endpoint,
      expect.objectContaining({ cache: "no-store", redirect: "error" }),
    );
  });

  test("a nonce in upper case with a line ending gives the same proof", async () => {
    const fetch = answering(`${login.nonce.toUpperCase()}\r\n`);
    expect((await prove(login, { fetch })).hash).toBe(login.current);
  });

  test.each([
    ["an empty answer", answering("")],
    ["a short nonce", answering(login.nonce.slice(2))],
    ["a long nonce", answering(`${login.nonce}00`)],
    ["a captive portal's page", answering("<!doctype html>")],
    ["an error status", answering(login.nonce, { status: 500 })],
    ["a lost connection", () => Promise.reject(new TypeError("Failed to fetch"))],
  ])("fails on %s", async (_, fetch) => {
    await expect(prove(login, { fetch })).rejects.toMatchObject({
      name: "ClipahaError",
      code: "failed",
    });
  });

  test.each([
    ["The device did not answer.", () => Promise.reject(new TypeError("Failed to fetch"))],
    ["The device is busy.", answering("", { status: 503 })],
    ["The device is busy.", answering("", { status: 429 })],
    ["The device refused.", answering("", { status: 403 })],
  ])("tells the user: %s", (message, fetch) =>
    expect(prove(login, { fetch })).rejects.toThrow(message),
  );

  test("a cancelled fetch is not reported as a fault of the device", async () => {
    const signal = AbortSignal.abort("cancelled");
    const fetch = () => Promise.reject(signal.reason);
    await expect(prove(login, { fetch, signal })).rejects.toBe("cancelled");
  });
});
