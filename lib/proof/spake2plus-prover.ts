// The prover of SPAKE2+ (RFC 9383), suite P256-SHA256-HKDF-SHA256-HMAC-SHA256.
import { p256 } from "@noble/curves/nist.js";
import { bytesToNumberBE, equalBytes, numberToBytesLE } from "@noble/curves/utils.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const { Point } = p256;
const { BASE, Fn } = Point;

// Section 4: points of which nobody knows the discrete logarithm.
const M = Point.fromHex("02886e2f97ace46e55ba9dd7242579f2993b64e16ef3dcab95afd497333d8fa12f");
const N = Point.fromHex("03d8bbd6c639c62937b04d997f38c3770719c629d7014d49a24b4f98baa1292b49");

export interface Exchange {
  /** shareP, the first message. */
  share: Uint8Array;
  /** Throws unless the server's share is a valid point. */
  finish(serverShare: Uint8Array): {
    /** confirmP. */
    confirmation: Uint8Array;
    /** True if the server has shown that it holds the user's record. */
    verifyServer(confirmation: Uint8Array): boolean;
  };
}

/** The RFC's inputs under the RFC's names. */
interface Prover {
  context: string;
  idProver: string;
  idVerifier: string;
  w0: bigint;
  w1: bigint;
  x: bigint;
}

/** Section 3.2. Each scalar comes from 40 bytes, so that reducing it leaves no usable bias. */
export function scalars(hash: Uint8Array): { w0: bigint; w1: bigint } {
  const bytes = hkdf(sha256, hash, undefined, utf8ToBytes("clipaha spake2+ v1"), 80);
  const reduce = (half: Uint8Array) => Fn.create(bytesToNumberBE(half));
  return { w0: reduce(bytes.subarray(0, 40)), w1: reduce(bytes.subarray(40)) };
}

/** What the server stores for a hash: w0 and the point L, 97 bytes. */
export function record(hash: Uint8Array): Uint8Array {
  const { w0, w1 } = scalars(hash);
  return concatBytes(Fn.toBytes(w0), BASE.multiply(w1).toBytes(false));
}

/** Begins a login. The username is the canonical one. */
export function start(login: { hash: Uint8Array; id: string; username: string }): Exchange {
  return prove({
    context: "clipaha v1",
    idProver: login.username,
    idVerifier: login.id,
    ...scalars(login.hash),
    x: Fn.fromBytes(p256.utils.randomSecretKey()),
  });
}

/** Sections 3.3 and 3.4. `x` must be fresh and random: outside tests, call `start`. */
export function prove({ context, idProver, idVerifier, w0, w1, x }: Prover): Exchange {
  const X = BASE.multiply(x).add(M.multiply(w0));
  const share = X.toBytes(false);

  const finish: Exchange["finish"] = (serverShare) => {
    // `fromBytes` refuses a point off the curve, and `toBytes` the identity.
    const Y = Point.fromBytes(serverShare);
    const unmasked = Y.subtract(N.multiply(w0));
    const [Z, V] = [unmasked.multiply(x), unmasked.multiply(w1)];
    const transcript = [
      ...[context, idProver, idVerifier].map(utf8ToBytes),
      ...[M, N, X, Y, Z, V].map((point) => point.toBytes(false)),
      Fn.toBytes(w0),
    ].flatMap((part) => [numberToBytesLE(part.length, 8), part]);
    const main = sha256(concatBytes(...transcript));
    const keys = hkdf(sha256, main, undefined, utf8ToBytes("ConfirmationKeys"), 64);
    return {
      confirmation: hmac(sha256, keys.subarray(0, 32), Y.toBytes(false)),
      verifyServer: (theirs) => equalBytes(theirs, hmac(sha256, keys.subarray(32), share)),
    };
  };
  return { share, finish };
}
