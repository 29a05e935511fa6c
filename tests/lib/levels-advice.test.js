import { advise } from "../../server-demo/clipaha_demo/static/levels-advice.js";

const timings = Object.entries({ low: 1.5, medium: 2, high: 3, ultra: 6 }).map(
  ([level, seconds]) => ({ level, seconds }),
);

test.each([
  [1, false, "low", /^No level fits in 1 s.*1\.5 s/],
  [2, false, "medium", /^Choose medium.*2\.0 s/],
  [5, false, "high", /^Choose high/],
  [10, false, "ultra", /^Choose ultra/],
  [10, true, "medium", /^Choose medium/],
])("with %d s to spare and phones: %s, the advice is %s", (patience, phones, level, sentence) => {
  expect(advise(timings, { patience, phones })).toEqual({
    level,
    sentence: expect.stringMatching(sentence),
  });
});
