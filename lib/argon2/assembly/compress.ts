// The compression function G of RFC 9106, sections 3.5 and 3.6, where nearly all the time goes.
//
// A block is 8 rows of 16 words. G runs a BLAKE2b round over each row, then over each pair of
// columns, and a round is 4 straight and 4 diagonal calls of GB. So a block takes four sweeps,
// each of 32 independent calls.
//
// Blocks are stored in an order of our own (see wordOffset): a cube of 4 x 4 x 4 vectors, in which
// the two words of a vector play the same part in two different calls of GB. The first three sweeps
// then move no word between vectors or within one, and the last only swaps halves.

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
@inline function neighbour(sweep: i32, call: i32, part: i32): i32 {
  return (call + (sweep & 1) * part) & 3;
}

@inline function vectorOffset(sweep: i32, call: i32, part: i32): usize {
  return part * (sweep < COLUMNS_STRAIGHT ? 64 : 256) + neighbour(sweep, call, part) * 16;
}

@inline function isSwapped(sweep: i32, call: i32, part: i32): i32 {
  return i32(sweep == COLUMNS_DIAGONAL) & (neighbour(sweep, call, part) >> 1);
}

/** Returns a vector of x ^ y, and starts `out` as that ^ old. */
@inline function beginPair(at: usize, x: usize, y: usize, old: usize, out: usize): v128 {
  const pair = v128.xor(v128.load(x + at), v128.load(y + at));
  v128.store(out + at, v128.xor(pair, v128.load(old + at)));
  return pair;
}

/** The first sweep reads the inputs as it goes, so that its arithmetic hides the wait for them. */
@inline function loadPair(sweep: i32, call: i32, part: i32, x: usize, y: usize, old: usize, work: usize, out: usize): v128 {
  const at = vectorOffset(sweep, call, part);
  const pair = sweep == ROWS_STRAIGHT ? beginPair(at, x, y, old, out) : v128.load(work + at);
  return isSwapped(sweep, call, part) ? v128.shuffle<u64>(pair, pair, 1, 0) : pair;
}

/** The last sweep XORs its results into `out`. The others put them back. */
@inline function storePair(sweep: i32, call: i32, part: i32, work: usize, out: usize, pair: v128): void {
  const at = vectorOffset(sweep, call, part);
  const result = isSwapped(sweep, call, part) ? v128.shuffle<u64>(pair, pair, 1, 0) : pair;
  if (sweep == COLUMNS_DIAGONAL) v128.store(out + at, v128.xor(result, v128.load(out + at)));
  else v128.store(work + at, result);
}

/** The integer registers take the fourth call of each round, one half of its vectors at a time. */
@inline function halfOffset(sweep: i32, half: i32, part: i32): usize {
  return vectorOffset(sweep, 3, part) + (half ^ isSwapped(sweep, 3, part)) * 8;
}

/** Puts that call's input where the first sweep's `loadWord` will look for it. */
@inline function beginWords(part: i32, x: usize, y: usize, old: usize, work: usize, out: usize): void {
  const at = vectorOffset(ROWS_STRAIGHT, 3, part);
  v128.store(work + at, beginPair(at, x, y, old, out));
}

@inline function loadWord(sweep: i32, half: i32, part: i32, work: usize): u64 {
  return load<u64>(work + halfOffset(sweep, half, part));
}

@inline function storeWord(sweep: i32, half: i32, part: i32, work: usize, out: usize, word: u64): void {
  const at = halfOffset(sweep, half, part);
  if (sweep == COLUMNS_DIAGONAL) store<u64>(out + at, word ^ load<u64>(out + at));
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
 * in turn, an order that the engines keep. `s` is the sweep, `w` the work block and `o` the output.
 */
@inline function mixEight(s: i32, x: usize, y: usize, old: usize, w: usize, o: usize, by24: v128, by16: v128): void {
  if (s == ROWS_STRAIGHT) {
    beginWords(A, x, y, old, w, o); beginWords(B, x, y, old, w, o);
    beginWords(C, x, y, old, w, o); beginWords(D, x, y, old, w, o);
  }
  let a = loadWord(s, 0, A, w), b = loadWord(s, 0, B, w), d = loadWord(s, 0, D, w);
  a = addWords(a, b); d = rotr(d ^ a, 32);
  let a0 = loadPair(s, 0, A, x, y, old, w, o), b0 = loadPair(s, 0, B, x, y, old, w, o);
  let d0 = loadPair(s, 0, D, x, y, old, w, o);
  a0 = addPairs(a0, b0); d0 = xorRotate32(d0, a0);
  let a1 = loadPair(s, 1, A, x, y, old, w, o), b1 = loadPair(s, 1, B, x, y, old, w, o);
  let d1 = loadPair(s, 1, D, x, y, old, w, o);
  a1 = addPairs(a1, b1); d1 = xorRotate32(d1, a1);
  let c = loadWord(s, 0, C, w);
  c = addWords(c, d); b = rotr(b ^ c, 24);
  let a2 = loadPair(s, 2, A, x, y, old, w, o), b2 = loadPair(s, 2, B, x, y, old, w, o);
  let d2 = loadPair(s, 2, D, x, y, old, w, o);
  a2 = addPairs(a2, b2); d2 = xorRotate32(d2, a2);

  a = addWords(a, b); d = rotr(d ^ a, 16);
  storeWord(s, 0, A, w, o, a);
  let c0 = loadPair(s, 0, C, x, y, old, w, o);
  c0 = addPairs(c0, d0); b0 = xorRotate(b0, c0, by24);
  let c1 = loadPair(s, 1, C, x, y, old, w, o);
  c1 = addPairs(c1, d1); b1 = xorRotate(b1, c1, by24);
  c = addWords(c, d); b = rotr(b ^ c, 63);
  storeWord(s, 0, B, w, o, b); storeWord(s, 0, C, w, o, c); storeWord(s, 0, D, w, o, d);
  let c2 = loadPair(s, 2, C, x, y, old, w, o);
  c2 = addPairs(c2, d2); b2 = xorRotate(b2, c2, by24);

  a = loadWord(s, 1, A, w); b = loadWord(s, 1, B, w); d = loadWord(s, 1, D, w);
  a = addWords(a, b); d = rotr(d ^ a, 32);
  a0 = addPairs(a0, b0); d0 = xorRotate(d0, a0, by16);
  storePair(s, 0, A, w, o, a0);
  a1 = addPairs(a1, b1); d1 = xorRotate(d1, a1, by16);
  storePair(s, 1, A, w, o, a1);
  c = loadWord(s, 1, C, w);
  c = addWords(c, d); b = rotr(b ^ c, 24);
  a2 = addPairs(a2, b2); d2 = xorRotate(d2, a2, by16);
  storePair(s, 2, A, w, o, a2);

  a = addWords(a, b); d = rotr(d ^ a, 16);
  storeWord(s, 1, A, w, o, a);
  c0 = addPairs(c0, d0); b0 = xorRotate63(b0, c0);
  storePair(s, 0, B, w, o, b0); storePair(s, 0, C, w, o, c0); storePair(s, 0, D, w, o, d0);
  c1 = addPairs(c1, d1); b1 = xorRotate63(b1, c1);
  storePair(s, 1, B, w, o, b1); storePair(s, 1, C, w, o, c1); storePair(s, 1, D, w, o, d1);
  c = addWords(c, d); b = rotr(b ^ c, 63);
  storeWord(s, 1, B, w, o, b); storeWord(s, 1, C, w, o, c); storeWord(s, 1, D, w, o, d);
  c2 = addPairs(c2, d2); b2 = xorRotate63(b2, c2);
  storePair(s, 2, B, w, o, b2); storePair(s, 2, C, w, o, c2); storePair(s, 2, D, w, o, d2);
}

@inline function runSweep(sweep: i32, x: usize, y: usize, old: usize, work: usize, out: usize): void {
  const by24 = i8x16(3, 4, 5, 6, 7, 0, 1, 2, 11, 12, 13, 14, 15, 8, 9, 10);
  const by16 = i8x16(2, 3, 4, 5, 6, 7, 0, 1, 10, 11, 12, 13, 14, 15, 8, 9);
  const stride: usize = sweep < COLUMNS_STRAIGHT ? 256 : 64;
  let at: usize = 0;
  do {
    mixEight(sweep, x + at, y + at, old + at, work + at, out + at, by24, by16);
    at += stride;
  } while (at < 4 * stride);
}

/** Sets out = G(x, y) ^ old. `work` is a block of scratch space; `out` may be any of the inputs. */
export function compress(work: usize, x: usize, y: usize, old: usize, out: usize): void {
  runSweep(ROWS_STRAIGHT, x, y, old, work, out);
  runSweep(ROWS_DIAGONAL, x, y, old, work, out);
  runSweep(COLUMNS_STRAIGHT, x, y, old, work, out);
  runSweep(COLUMNS_DIAGONAL, x, y, old, work, out);
}
