// scripts/bundle/kernel.js compiles assembly/ into the module that this file describes.

/** The WebAssembly binary: a character for each byte, with SHIFT added modulo 256. */
export const BINARY: string;
export const SHIFT: number;
/** Where the binary says whether its memory is shared. */
export const MEMORY_FLAGS_AT: number;
