/** From this value of Welch's t on, two sets of timings can be told apart. */
export const T_LIMIT = 4.5;

function meanAndError(values: number[]): [mean: number, squaredError: number] {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return [mean, squares / (values.length - 1) / values.length];
}

export function welch(first: number[], second: number[]): { difference: number; t: number } {
  const [firstMean, firstError] = meanAndError(first);
  const [secondMean, secondError] = meanAndError(second);
  const difference = firstMean - secondMean;
  return { difference, t: Math.abs(difference) / Math.sqrt(firstError + secondError) };
}
