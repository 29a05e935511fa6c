/** The library's script, which scripts/bundle/library.js turns into a function. */
declare module "argon2-browser/dist/argon2-bundled.min.js" {
  interface Options {
    pass: Uint8Array;
    salt: Uint8Array;
    time: number;
    mem: number;
    parallelism: number;
    hashLen: number;
    type: number;
  }

  /** Returns a fresh copy of the library, whose memory goes when the copy does. */
  export default function load(): { hash(options: Options): Promise<{ hash: Uint8Array }> };
}
