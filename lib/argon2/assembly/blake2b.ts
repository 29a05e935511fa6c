// Unkeyed BLAKE2b (RFC 7693). It does about one part in a hundred of the work, so it is written to
// be small.

const IV = memory.data<u64>([
  0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
  0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
]);

/** The message schedule of section 2.7: a round to a number, a word to a digit, from the left. */
const SIGMA = memory.data<u64>([
  0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
  0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
  0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
]);

/** The compression function F of section 3.2. */
function absorb(h: usize, message: usize, count: u64, last: bool): void {
  const v = h + 64;
  memory.copy(v, h, 64);
  memory.copy(v + 64, IV, 64);
  store<u64>(v + 96, load<u64>(v + 96) ^ count);
  store<u64>(v + 112, load<u64>(v + 112) ^ -u64(last));

  for (let round: u32 = 0; round < 12; round++) {
    let schedule = load<u64>(SIGMA + (round % 10) * 8);
    for (let call: u32 = 0; call < 8; call++) {
      const slant = (call >> 2) * 8;
      const atA = v + ((call * 8) & 24);
      const atB = v + ((call * 8 + slant) & 24) + 32;
      const atC = v + ((call * 8 + slant * 2) & 24) + 64;
      const atD = v + ((call * 8 + slant * 3) & 24) + 96;
      let a = load<u64>(atA), b = load<u64>(atB), c = load<u64>(atC), d = load<u64>(atD);
      a += b + load<u64>(message + usize(schedule >> 60) * 8);
      d = rotr(d ^ a, 32);
      c += d;
      b = rotr(b ^ c, 24);
      a += b + load<u64>(message + usize((schedule >> 56) & 15) * 8);
      d = rotr(d ^ a, 16);
      c += d;
      b = rotr(b ^ c, 63);
      store<u64>(atA, a); store<u64>(atB, b); store<u64>(atC, c); store<u64>(atD, d);
      schedule <<= 8;
    }
  }
  for (let at = h; at < v; at += 8) {
    store<u64>(at, load<u64>(at) ^ load<u64>(at + 64) ^ load<u64>(at + 128));
  }
}

/** Hashes `length` bytes, at least one. `scratch` needs 320 bytes, and starts with the digest. */
export function blake2b(scratch: usize, outLength: u32, input: usize, length: u32): void {
  // The last block is copied first, so that a short input may be the previous output.
  const whole = (length - 1) & ~127;
  const last = scratch + 192;
  memory.fill(last, 0, 128);
  memory.copy(last, input + whole, length - whole);

  memory.copy(scratch, IV, 64);
  store<u32>(scratch, load<u32>(scratch) ^ 0x01010000 ^ outLength);
  for (let at: u32 = 0; at < whole; at += 128) absorb(scratch, input + at, at + 128, false);
  absorb(scratch, last, length, true);
}
