// Argon2id, version 1.3, with a 32-byte tag (RFC 9106), cut into tasks that threads can share.
// Each thread has its own instance of this module, and so its own variables, over one memory.

import { BLOCK, GROUP, INPUT, LANE_BLOCKS, SCRATCH, SCRATCH_BYTES, SEED, ZEROS } from "../layout";
import { blake2b } from "./blake2b";
import { compress, wordOffset } from "./compress";

const ARGON2ID = 2;
const SLICES: u32 = 4;
const WORDS: u32 = 128;
const TAG_BYTES = 32;

// A thread's scratch space. Its first block serves whichever hash function is running.
const ADDRESS_BLOCKS = BLOCK;
const REFERENCES = ADDRESS_BLOCKS + GROUP * BLOCK;
/** The input of H', at times when no addresses are needed. */
const MESSAGE = ADDRESS_BLOCKS;
/** Receives what `readAhead` found, or an engine would drop its reads as useless. */
const SINK = REFERENCES + GROUP * 4;

let scratch: usize = 0;
let passes: u32 = 0;
let lanes: u32 = 0;
let laneLength: u32 = 0;

export function configure(thread: u32, passCount: u32, laneCount: u32, blocksPerLane: u32): void {
  scratch = SCRATCH + thread * SCRATCH_BYTES;
  passes = passCount;
  lanes = laneCount;
  laneLength = blocksPerLane;
}

/** A group's lanes are woven together, so that filling them writes one stream of addresses. */
function blockAt(lane: u32, column: u32): usize {
  return LANE_BLOCKS + ((lane & -GROUP) * laneLength + column * GROUP + (lane & (GROUP - 1))) * BLOCK;
}

/** Section 3.2, step 1: makes H0 from the first `length` bytes of INPUT, and erases them. */
export function seed(length: u32): void {
  blake2b(scratch, 64, INPUT, length);
  memory.copy(SEED, scratch, 64);
  memory.fill(INPUT, 0, length);
  memory.fill(scratch, 0, BLOCK);
}

/** Section 3.2, steps 3 and 4: a lane's first two blocks, by H' of section 3.3. */
function startLane(lane: u32, column: u32): void {
  const message = scratch + MESSAGE;
  store<u32>(message, BLOCK);
  memory.copy(message + 4, SEED, 64);
  store<u32>(message + 68, column);
  store<u32>(message + 72, lane);
  blake2b(scratch, 64, message, 76);
  for (let word: u32 = 0, next: u32 = 0; word < WORDS; word++, next++) {
    // Each digest gives four words, and the last all eight.
    if (next == 4 && word < WORDS - 4) {
      blake2b(scratch, 64, scratch, 64);
      next = 0;
    }
    store<u64>(blockAt(lane, column) + wordOffset(word), load<u64>(scratch + next * 8));
  }
}

/** Section 3.4.1.2: J1 and J2 for the first half of the first pass. No password goes into them. */
function independentRandom(lane: u32, slice: u32, index: u32, first: bool): u64 {
  const addresses = scratch + ADDRESS_BLOCKS + (lane & (GROUP - 1)) * BLOCK;
  if (first || index % WORDS == 0) {
    // Words of the first row lie 16 bytes apart. Word 0, the pass, is zero.
    memory.fill(addresses, 0, BLOCK);
    store<u32>(addresses + 16, lane);
    store<u32>(addresses + 32, slice);
    store<u32>(addresses + 48, lanes * laneLength);
    store<u32>(addresses + 64, passes);
    store<u32>(addresses + 80, ARGON2ID);
    store<u32>(addresses + 96, index / WORDS + 1);
    compress(scratch, ZEROS, addresses, ZEROS, addresses);
    compress(scratch, ZEROS, addresses, ZEROS, addresses);
  }
  return load<u64>(addresses + wordOffset(index % WORDS));
}

/** Section 3.4.2: the block that J1 and J2 point to. `step` counts slices over all passes. */
@inline function referenceBlock(random: u64, lane: u32, step: u32, index: u32): usize {
  const segment = laneLength / SLICES;
  const otherLane = step == 0 ? lane : u32(random >> 32) % lanes;
  const finished = min(step, SLICES - 1);
  const area = finished * segment + (otherLane == lane ? index - 1 : -u32(index == 0));
  const j1 = u64(u32(random));
  const back = u32((area * ((j1 * j1) >> 32)) >> 32);
  const column: u32 = (step - finished) % SLICES * segment + area - 1 - back;
  // This is column % laneLength without a division: a difference below zero wraps to a larger number.
  return blockAt(otherLane, min(column, column - laneLength));
}

/**
 * WebAssembly has no prefetch. This reads every cache line of a group's four reference blocks, with
 * nothing between the reads, so that the processor waits for them and for their page tables all at
 * once. A group with fewer lanes also reads the stale addresses that follow its own, harmlessly.
 */
@inline function readAhead(references: usize): void {
  const a = load<usize>(references), b = load<usize>(references + 4);
  const c = load<usize>(references + 8), d = load<usize>(references + 12);
  let found = 0;
  for (let at: usize = 0; at < usize(BLOCK); at += 64) {
    found ^= load<i32>(a + at) ^ load<i32>(b + at) ^ load<i32>(c + at) ^ load<i32>(d + at);
  }
  store<i32>(scratch + SINK, found);
}

/** Fills one slice of the lanes of one group. All groups must finish a step before the next starts. */
export function fill(step: u32, group: u32): void {
  const firstLane = group * GROUP;
  const count = min(lanes - firstLane, GROUP);
  const segment = laneLength / SLICES;
  const start: u32 = step == 0 ? 2 : 0;
  const references = scratch + REFERENCES;
  for (let i: u32 = 0; i < count * start; i++) startLane(firstLane + (i >> 1), i & 1);

  for (let index = start; index < segment; index++) {
    const column = (step % SLICES) * segment + index;
    const previous = blockAt(firstLane, (column ? column : laneLength) - 1);
    const current = blockAt(firstLane, column);

    for (let i: u32 = 0; i < count; i++) {
      const random = step < SLICES / 2
        ? independentRandom(firstLane + i, step, index, index == start)
        : load<u64>(previous + i * BLOCK);
      store<usize>(references + i * 4, referenceBlock(random, firstLane + i, step, index));
    }
    readAhead(references);

    for (let i: u32 = 0; i < count; i++) {
      const out = current + i * BLOCK;
      // The first pass must not read `out`: a page that is read and then written faults twice.
      const old = step < SLICES ? usize(ZEROS) : out;
      compress(scratch, previous + i * BLOCK, load<usize>(references + i * 4), old, out);
    }
  }
}

/** Section 3.2, steps 7 and 8. Returns the address of the tag. */
export function finish(): usize {
  const message = scratch + MESSAGE;
  store<u32>(message, TAG_BYTES);
  for (let word: u32 = 0; word < WORDS; word++) {
    let sum: u64 = 0;
    for (let lane: u32 = 0; lane < lanes; lane++) {
      sum ^= load<u64>(blockAt(lane, laneLength - 1) + wordOffset(word));
    }
    store<u64>(message + 4 + word * 8, sum);
  }
  blake2b(scratch, TAG_BYTES, message, 4 + BLOCK);
  return scratch;
}
