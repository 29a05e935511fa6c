// Loaded on demand, since the word list is large.
import { dictionary } from "@zxcvbn-ts/language-common";
import type { PasswordRules } from "../../../lib/form/policy.ts";
import { MAX_BYTES } from "../../../lib/scheme/index.ts";
import { firstFitting } from "./pattern.ts";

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

/** What most patterns miss in a recipe: a capital and a digit, and perhaps a sign. */
const ENDINGS = ["", "A7", "A7!"];

/** Lengthens the password as `rules` need. The result may still break their pattern. */
export async function generatePassword(recipe: Recipe, rules?: PasswordRules): Promise<string> {
  const { symbols, count, separator } = RECIPES[recipe];
  const draw = () => symbols[randomBelow(symbols.length)] ?? "";
  const minLength = Math.min(rules?.minLength ?? 0, MAX_BYTES.password);
  let password = Array.from({ length: count }, draw).join(separator);
  while (password.length < minLength) password += separator + draw();
  const variants = ENDINGS.map((ending) => password + ending);
  return (await firstFitting(variants, rules?.pattern)) ?? password;
}
