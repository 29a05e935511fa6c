// scripts/bundle/kernel.js compiles assembly/ into the module that this file describes.

/** The WebAssembly binary, in hex, which gzip packs better than base64. */
export const BINARY: string;
/** Where the binary says whether its memory is shared. */
export const MEMORY_FLAGS_AT: number;
