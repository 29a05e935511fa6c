// The compression function G of RFC 9106, sections 3.5 and 3.6, where nearly all the time goes.
//
// A block is 8 rows of 16 words. G runs a BLAKE2b round over each row, then over each pair of
// columns, and a round is 4 straight and 4 diagonal calls of GB. So a block takes four sweeps,
// each of 32 independent calls.
//
// Blocks are stored in an order of our own (see wordOffset): a cube of 4 x 4 x 4 vectors, in which
// the two words of a vector play the same part in two different calls of GB. The first three sweeps
// then move no word between vectors or within one, and the last only swaps halves.

import { BLOCK } from "../layout";

const ROWS_STRAIGHT = 0;
const ROWS_DIAGONAL = 1;
const COLUMNS_STRAIGHT = 2;
const COLUMNS_DIAGONAL = 3;

const A = 0;
const B = 1;
const C = 2;
const D = 3;

/** Where a block keeps word `i` of the RFC's order: word n of an even row sits by n ^ 2 of the next. */
export function wordOffset(i: u32): usize {
  const odd = (i >> 4) & 1;
  return (i >> 5) * 256 + ((i & 15) ^ (odd * 2)) * 16 + odd * 8;
}

/** Which of four neighbouring vectors holds argument `part` of call `call`. */
@inline function slot(sweep: i32, call: i32, part: i32): i32 {
  return (call + (sweep & 1) * part) & 3;
}

@inline function vectorOffset(sweep: i32, call: i32, part: i32): usize {
  return part * (sweep < COLUMNS_STRAIGHT ? 64 : 256) + slot(sweep, call, part) * 16;
}

@inline function isSwapped(sweep: i32, call: i32, part: i32): i32 {
  return i32(sweep == COLUMNS_DIAGONAL) & (slot(sweep, call, part) >> 1);
}

// The first sweep reads X ^ Y and keeps a copy, which the last folds into the result with the
// block's old contents. `x` and `y` are the inputs in the first, the old and new block in the last.

@inline function loadPair(sweep: i32, call: i32, part: i32, work: usize, copy: usize, x: usize, y: usize): v128 {
  const at = vectorOffset(sweep, call, part);
  if (sweep == ROWS_STRAIGHT) {
    const pair = v128.xor(v128.load(x + at), v128.load(y + at));
    v128.store(copy + at, pair);
    return pair;
  }
  const pair = v128.load(work + at);
  return isSwapped(sweep, call, part) ? v128.shuffle<u64>(pair, pair, 1, 0) : pair;
}

@inline function storePair(sweep: i32, call: i32, part: i32, work: usize, copy: usize, x: usize, y: usize, pair: v128): void {
  const at = vectorOffset(sweep, call, part);
  if (sweep == COLUMNS_DIAGONAL) {
    const result = isSwapped(sweep, call, part) ? v128.shuffle<u64>(pair, pair, 1, 0) : pair;
    v128.store(y + at, v128.xor(result, v128.xor(v128.load(copy + at), v128.load(x + at))));
  } else {
    v128.store(work + at, pair);
  }
}

@inline function loadWord(sweep: i32, half: i32, part: i32, work: usize, copy: usize, x: usize, y: usize): u64 {
  const at = vectorOffset(sweep, 3, part) + (half ^ isSwapped(sweep, 3, part)) * 8;
  if (sweep == ROWS_STRAIGHT) {
    const word = load<u64>(x + at) ^ load<u64>(y + at);
    store<u64>(copy + at, word);
    return word;
  }
  return load<u64>(work + at);
}

@inline function storeWord(sweep: i32, half: i32, part: i32, work: usize, copy: usize, x: usize, y: usize, word: u64): void {
  const at = vectorOffset(sweep, 3, part) + (half ^ isSwapped(sweep, 3, part)) * 8;
  if (sweep == COLUMNS_DIAGONAL) store<u64>(y + at, word ^ load<u64>(copy + at) ^ load<u64>(x + at));
  else store<u64>(work + at, word);
}

/** a + b + 2 * trunc(a) * trunc(b), section 3.6. */
@inline function addWords(a: u64, b: u64): u64 {
  return a + b + ((u64(u32(a)) * u64(u32(b))) << 1);
}

@inline function addPairs(a: v128, b: v128): v128 {
  const product = i64x2.extmul_low_i32x4_u(v128.shuffle<u32>(a, a, 0, 2, 0, 2), v128.shuffle<u32>(b, b, 0, 2, 0, 2));
  return i64x2.add(i64x2.add(i64x2.add(a, b), product), product);
}

@inline function xorRotate32(a: v128, b: v128): v128 {
  const x = v128.xor(a, b);
  return v128.shuffle<u32>(x, x, 1, 0, 3, 2);
}

/** Rotates by whole bytes. A swizzle, because V8 rebuilds the mask of a shuffle at every use. */
@inline function xorRotate(a: v128, b: v128, by: v128): v128 {
  return i8x16.swizzle(v128.xor(a, b), by);
}

@inline function xorRotate63(a: v128, b: v128): v128 {
  const x = v128.xor(a, b);
  return v128.xor(i64x2.shr_u(x, 63), i64x2.add(x, x));
}

/**
 * Eight calls of GB: six in three sets of vectors, and two in the integer registers, whose units
 * would otherwise idle. Each call is one long chain of dependent steps, so the steps are dealt out
 * in turn. Engines keep this order, and it is worth a fifth of the time.
 */
@inline function mixEight(s: i32, w: usize, r: usize, x: usize, y: usize, by24: v128, by16: v128): void {
  let a = loadWord(s, 0, A, w, r, x, y), b = loadWord(s, 0, B, w, r, x, y), d = loadWord(s, 0, D, w, r, x, y);
  a = addWords(a, b); d = rotr(d ^ a, 32);
  let a0 = loadPair(s, 0, A, w, r, x, y), b0 = loadPair(s, 0, B, w, r, x, y), d0 = loadPair(s, 0, D, w, r, x, y);
  a0 = addPairs(a0, b0); d0 = xorRotate32(d0, a0);
  let a1 = loadPair(s, 1, A, w, r, x, y), b1 = loadPair(s, 1, B, w, r, x, y), d1 = loadPair(s, 1, D, w, r, x, y);
  a1 = addPairs(a1, b1); d1 = xorRotate32(d1, a1);
  let c = loadWord(s, 0, C, w, r, x, y);
  c = addWords(c, d); b = rotr(b ^ c, 24);
  let a2 = loadPair(s, 2, A, w, r, x, y), b2 = loadPair(s, 2, B, w, r, x, y), d2 = loadPair(s, 2, D, w, r, x, y);
  a2 = addPairs(a2, b2); d2 = xorRotate32(d2, a2);

  a = addWords(a, b); d = rotr(d ^ a, 16);
  storeWord(s, 0, A, w, r, x, y, a);
  let c0 = loadPair(s, 0, C, w, r, x, y);
  c0 = addPairs(c0, d0); b0 = xorRotate(b0, c0, by24);
  let c1 = loadPair(s, 1, C, w, r, x, y);
  c1 = addPairs(c1, d1); b1 = xorRotate(b1, c1, by24);
  c = addWords(c, d); b = rotr(b ^ c, 63);
  storeWord(s, 0, B, w, r, x, y, b); storeWord(s, 0, C, w, r, x, y, c); storeWord(s, 0, D, w, r, x, y, d);
  let c2 = loadPair(s, 2, C, w, r, x, y);
  c2 = addPairs(c2, d2); b2 = xorRotate(b2, c2, by24);

  a = loadWord(s, 1, A, w, r, x, y); b = loadWord(s, 1, B, w, r, x, y); d = loadWord(s, 1, D, w, r, x, y);
  a = addWords(a, b); d = rotr(d ^ a, 32);
  a0 = addPairs(a0, b0); d0 = xorRotate(d0, a0, by16);
  storePair(s, 0, A, w, r, x, y, a0);
  a1 = addPairs(a1, b1); d1 = xorRotate(d1, a1, by16);
  storePair(s, 1, A, w, r, x, y, a1);
  c = loadWord(s, 1, C, w, r, x, y);
  c = addWords(c, d); b = rotr(b ^ c, 24);
  a2 = addPairs(a2, b2); d2 = xorRotate(d2, a2, by16);
  storePair(s, 2, A, w, r, x, y, a2);

  a = addWords(a, b); d = rotr(d ^ a, 16);
  storeWord(s, 1, A, w, r, x, y, a);
  c0 = addPairs(c0, d0); b0 = xorRotate63(b0, c0);
  storePair(s, 0, B, w, r, x, y, b0); storePair(s, 0, C, w, r, x, y, c0); storePair(s, 0, D, w, r, x, y, d0);
  c1 = addPairs(c1, d1); b1 = xorRotate63(b1, c1);
  storePair(s, 1, B, w, r, x, y, b1); storePair(s, 1, C, w, r, x, y, c1); storePair(s, 1, D, w, r, x, y, d1);
  c = addWords(c, d); b = rotr(b ^ c, 63);
  storeWord(s, 1, B, w, r, x, y, b); storeWord(s, 1, C, w, r, x, y, c); storeWord(s, 1, D, w, r, x, y, d);
  c2 = addPairs(c2, d2); b2 = xorRotate63(b2, c2);
  storePair(s, 2, B, w, r, x, y, b2); storePair(s, 2, C, w, r, x, y, c2); storePair(s, 2, D, w, r, x, y, d2);
}

@inline function runSweep(sweep: i32, work: usize, x: usize, y: usize): void {
  const stride: usize = sweep < COLUMNS_STRAIGHT ? 256 : 64;
  const by24 = i8x16(3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10);
  const by16 = i8x16(2, 3, 4, 5, 6, 7, 0, 1, 10, 11, 12, 13, 14, 15, 8, 9);
  let at: usize = 0;
  do {
    mixEight(sweep, work + at, work + BLOCK + at, x + at, y + at, by24, by16);
    at += stride;
  } while (at < 4 * stride);
}

/** out = G(x, y) ^ old. `work` is two blocks of scratch space; `out` may be any of the inputs. */
export function compress(work: usize, x: usize, y: usize, old: usize, out: usize): void {
  runSweep(ROWS_STRAIGHT, work, x, y);
  runSweep(ROWS_DIAGONAL, work, 0, 0);
  runSweep(COLUMNS_STRAIGHT, work, 0, 0);
  runSweep(COLUMNS_DIAGONAL, work, old, out);
}
