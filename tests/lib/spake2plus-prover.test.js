import { p256 } from "@noble/curves/nist.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { readFileSync } from "node:fs";
import { prove, record, scalars, start } from "../../lib/proof/spake2plus-prover.ts";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const ours = read("tests/fixtures/spake2plus.json");

function proverOf(vector) {
  const [w0, w1, x] = [vector.w0, vector.w1, vector.x].map((hex) => BigInt(`0x${hex}`));
  return prove({ ...vector, context: vector.Context, w0, w1, x });
}

function expectExchange(vector) {
  const exchange = proverOf(vector);
  const end = exchange.finish(hexToBytes(vector.shareV));
  expect(bytesToHex(exchange.share)).toBe(vector.shareP);
  expect(bytesToHex(end.confirmation)).toBe(vector.confirmP);
  expect(end.verifyServer(hexToBytes(vector.confirmV))).toBe(true);
  expect(end.verifyServer(hexToBytes(vector.confirmP))).toBe(false);
}

test("the vector of RFC 9383", () => {
  expectExchange(read("tests/fixtures/rfc9383-p256.json"));
});

test("the exchange that the Python verifier is held to", () => {
  expect(bytesToHex(record(hexToBytes(ours.hash)))).toBe(ours.record);
  expectExchange(ours);
});

test("each login has a fresh share", () => {
  const login = { hash: hexToBytes(ours.hash), id: "a.test", username: "ann" };
  expect(start(login).share).not.toEqual(start(login).share);
});

test("a share that is off the curve, or that unmasks to the identity, is refused", () => {
  const N = p256.Point.fromHex(
    "03d8bbd6c639c62937b04d997f38c3770719c629d7014d49a24b4f98baa1292b49",
  );
  const mask = N.multiply(scalars(hexToBytes(ours.hash)).w0).toHex(false);
  for (const share of ["", "04" + "00".repeat(64), ours.shareV.slice(0, -2) + "00", mask]) {
    expect(() => proverOf(ours).finish(hexToBytes(share))).toThrow();
  }
});
