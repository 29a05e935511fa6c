// Compiles lib/argon2/assembly/ into lib/argon2/kernel.generated.js.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../shell.js";

const FOLDER = join(ROOT, "lib/argon2");
const OUTPUT = join(FOLDER, "kernel.generated.js");

// The usual -O3 moves each expression next to its first use, which undoes the interleaving in
// compress.ts and costs up to half the speed. These passes fold constants and keep the order.
const FOLD =
  "ssa-nomerge precompute-propagate remove-unused-brs vacuum dce remove-unused-names merge-blocks";
const PASSES = `
  ${FOLD} ${FOLD} coalesce-locals vacuum ssa-nomerge optimize-added-constants-propagate
  simplify-locals-notee-nostructure optimize-added-constants-propagate optimize-instructions
  simplify-locals-notee-nostructure simplify-globals vacuum merge-blocks coalesce-locals vacuum
  reorder-locals remove-unused-module-elements memory-packing`;

/**
 * Returns the binary of an AssemblyScript file.
 * @param {string} entry its path from the project's root
 */
export async function compileAssembly(entry) {
  const { default: asc } = await import("assemblyscript/asc");
  const { default: binaryen } = await import("assemblyscript/binaryen");
  /** @type {Uint8Array | string} */
  let binary = "";
  const { error, stderr } = await asc.main(
    [
      ...[entry, "--baseDir", ROOT, "--outFile", "kernel.wasm", "--runtime", "stub", "--noAssert"],
      ...["--enable", "simd,threads", "--importMemory", "--noExportMemory", "--sharedMemory"],
      ...["--initialMemory", "1", "--maximumMemory", "65536", "--memoryBase", "1024"],
    ],
    { writeFile: (_name, contents) => void (binary = contents) },
  );
  if (error) throw new Error(stderr.toString(), { cause: error });

  const module = binaryen.readBinary(Buffer.from(binary));
  const { Atomics, BulkMemory, BulkMemoryOpt, SIMD128 } = binaryen.Features;
  module.setFeatures(Atomics | BulkMemory | BulkMemoryOpt | SIMD128);
  // Lets `pointer + 64` become the offset of a load.
  binaryen.setLowMemoryUnused(true);
  module.runPasses(PASSES.trim().split(/\s+/));
  return Buffer.from(module.emitBinary());
}

/** Writes the kernel's module, unless it is up to date. */
export async function buildKernel() {
  const sources = readdirSync(join(FOLDER, "assembly")).map(
    (name) => `lib/argon2/assembly/${name}`,
  );
  const digest = createHash("sha256");
  for (const file of [
    ...sources,
    "lib/argon2/layout.ts",
    "scripts/bundle/kernel.js",
    "package-lock.json",
  ]) {
    digest.update(readFileSync(join(ROOT, file)));
  }
  const header = `// Built from sources with the digest ${digest.digest("hex")}\n`;
  if (existsSync(OUTPUT) && readFileSync(OUTPUT, "utf8").startsWith(header)) return;

  const binary = await compileAssembly("lib/argon2/assembly/index.ts");
  const memoryImport = "\x03env\x06memory\x02";
  const flagsAt = binary.indexOf(memoryImport) + memoryImport.length;
  const exported = Object.entries({ BASE64: binary.toString("base64"), MEMORY_FLAGS_AT: flagsAt });
  const lines = exported.map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`,
  );
  writeFileSync(OUTPUT, header + lines.join(""));
}
