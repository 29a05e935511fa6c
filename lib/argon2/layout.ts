// The map of the kernel's memory, read both by the kernel and by the TypeScript that drives it.
// The compiler's constant tables lie between 1024 and 2048.

export const BLOCK = 1024;
/** Lanes that one thread fills side by side, so that their cache misses overlap. */
export const GROUP = 4;
export const MAX_THREADS = 64;

/** Two counters by which threads share the work: tasks claimed, and tasks done. */
export const COUNTERS = 0;
/** H0 of RFC 9106, section 3.2. */
export const SEED = 2048;
/** A block that stays zero. */
export const ZEROS = 3072;
/** The bytes that H0 is made from. */
export const INPUT = 4096;
export const INPUT_BYTES = 61440;
/** Each thread's own space. */
export const SCRATCH = 65536;
export const SCRATCH_BYTES = 8192;
/** The blocks of the lanes, starting on a page boundary. */
export const LANE_BLOCKS = SCRATCH + MAX_THREADS * SCRATCH_BYTES;
