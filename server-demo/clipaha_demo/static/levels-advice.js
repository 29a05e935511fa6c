/** @typedef {{ level: string, seconds: number }} Timing */

/** In the paper's survey, 13 of 15 phones could not hash at `high`. */
const LEVELS_FOR_PHONES = ["low", "medium"];

/**
 * Returns the costliest level that fits, or the cheapest if none does, and a sentence saying so.
 * @param {[Timing, ...Timing[]]} timings The levels that this device finished, cheapest first.
 * @param {{ patience: number, phones: boolean }} wishes `patience` is in seconds.
 * @returns {{ level: string, sentence: string }}
 */
export function advise(timings, { patience, phones }) {
  const fitting = timings.findLast(
    ({ level, seconds }) => seconds <= patience && (!phones || LEVELS_FOR_PHONES.includes(level)),
  );
  const { level, seconds } = fitting ?? timings[0];
  const takes = `takes ${seconds.toFixed(1)} s on this device`;
  const sentence = fitting
    ? `Choose ${level}. It is the strongest level that fits, and ${takes}.`
    : `No level fits in ${patience} s. The quickest is ${level}, which ${takes}.`;
  return { level, sentence };
}
