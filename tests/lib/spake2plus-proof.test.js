// How the client behaves towards a server that misbehaves. The browser tests cover the real one.
import { p256 } from "@noble/curves/nist.js";
import { spake2plus } from "../../lib/proof/spake2plus.ts";

const CURRENT = { name: "hash", hash: "11".repeat(32) };
const NEXT = { name: "new_hash", hash: "22".repeat(32) };
const SHARE = [200, { share: p256.Point.BASE.multiply(7n).toHex(false) }];
const REFUSAL = [401, { error: "Wrong." }];

function run(answers, hashes = { current: CURRENT }, signal = new AbortController().signal) {
  const posts = [];
  const fields = new FormData();
  Object.entries({ csrf_token: "t", code: "1", proof: "x" }).forEach((pair) => fields.set(...pair));
  const fetch = async (url, { body }) => {
    const [status, answer] = answers[posts.push(Object.fromEntries(new URLSearchParams(body))) - 1];
    return new Response(typeof answer === "string" ? answer : JSON.stringify(answer), { status });
  };
  const endpoint = new URL("https://a.test/spake2plus");
  const input = { id: "a.test", username: "ann", endpoint, fields, signal, fetch, ...hashes };
  return { posts, result: spake2plus(input) };
}

test("a registration asks nothing, and submits the record in place of the hash", async () => {
  const { posts, result } = run([], { next: NEXT });
  expect(await result).toEqual({ new_hash_record: expect.stringMatching(/^[\da-f]{194}$/) });
  expect(posts).toEqual([]);
});

test("a refused login is submitted with its spent proof, for the site to report", async () => {
  const { posts, result } = run([SHARE, REFUSAL]);
  const { hash_proof: proof } = await result;
  const others = { csrf_token: "t", code: "1", username: "ann" };
  expect(posts).toEqual([
    { ...others, share: expect.stringMatching(/^04[\da-f]{128}$/) },
    { ...others, proof },
  ]);
});

test.each([
  ["refuses the proof", [SHARE, REFUSAL], "Wrong."],
  ["confirms wrongly", [SHARE, [200, { confirmation: "00".repeat(32) }]], "could not prove"],
  ["does not confirm", [SHARE, [200, {}]], "could not prove"],
  ["sends no point", [[200, { share: `04${"11".repeat(64)}` }]], "could not prove"],
  ["sends a number", [[200, { share: 4 }]], "could not prove"],
  ["throttles", [[429, { error: "Too many attempts." }]], "Too many attempts."],
  ["fails without a reason", [[503, { error: {} }]], "answered 503"],
  ["sends a page", [[502, "<html>"]], "did not answer"],
  ["sends null", [[200, "null"]], "did not answer"],
])("a new record is not released when the server %s", async (_, answers, message) => {
  const { result } = run(answers, { current: CURRENT, next: NEXT });
  const error = { code: "failed", message: expect.stringContaining(message) };
  await expect(result).rejects.toMatchObject(error);
});

test("cancelling is not reported as the site's failure", async () => {
  const { result } = run([], undefined, AbortSignal.abort("cancelled"));
  await expect(result).rejects.toBe("cancelled");
});
