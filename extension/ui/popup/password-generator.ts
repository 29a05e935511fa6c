// Loaded on demand, since the word list is large.
import { dictionary } from "@zxcvbn-ts/language-common";

export const RECIPES = {
  /** The EFF's long list has 7,776 words, so six of them hold 77 bits. */
  words: { symbols: dictionary["diceware-common"], count: 6, separator: "-" },
  /** Without 0, O, 1, I and l, which are misread on paper. Twenty of them hold 116 bits. */
  characters: {
    symbols: Array.from("abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"),
    count: 20,
    separator: "",
  },
};

export type Recipe = keyof typeof RECIPES;

/** Returns a uniform integer below `bound`. A draw that would bias the result is repeated. */
function randomBelow(bound: number): number {
  const [draw = 0] = crypto.getRandomValues(new Uint32Array(1));
  return draw < 2 ** 32 - (2 ** 32 % bound) ? draw % bound : randomBelow(bound);
}

export function generatePassword(recipe: Recipe): string {
  const { symbols, count, separator } = RECIPES[recipe];
  return Array.from({ length: count }, () => symbols[randomBelow(symbols.length)]).join(separator);
}
