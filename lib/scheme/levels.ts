// Every number here is frozen: a change gives another hash, and so locks every user out.

/** From the cheapest to the costliest. */
export const LEVEL_NAMES = ["low", "medium", "high", "ultra"] as const;

export type Level = (typeof LEVEL_NAMES)[number];

export const LEVELS: Readonly<Record<Level, Readonly<{ passes: number; memoryKiB: number }>>> = {
  low: { passes: 6, memoryKiB: 192 * 1024 },
  medium: { passes: 5, memoryKiB: 384 * 1024 },
  high: { passes: 3, memoryKiB: 1024 * 1024 },
  ultra: { passes: 3, memoryKiB: 2016 * 1024 },
};

export const DEFAULT_LEVEL: Level = "medium";
export const LANES = 256;
export const HASH_BYTES = 32;

export function isLevel(value: unknown): value is Level {
  return LEVEL_NAMES.includes(value as Level);
}
