import fc from "fast-check";

// `npm test` tries the same inputs every time. `npm run fuzz` tries many more, and new ones.
const runs = process.env.FUZZ_RUNS;
fc.configureGlobal(runs ? { numRuns: Number(runs) } : { seed: 9106 });
