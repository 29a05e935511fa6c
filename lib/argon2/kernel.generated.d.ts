// scripts/bundle/kernel.js compiles assembly/ into the module that this file describes.

/** The WebAssembly binary. */
export const BASE64: string;
/** Where the binary says whether its memory is shared. */
export const MEMORY_FLAGS_AT: number;
