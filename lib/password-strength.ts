// How easy a password is to guess, for the page and the popup alike. Loaded on demand, as
// dist/clipaha-policy.js or a chunk of the extension, since the dictionaries are large.
import { ZxcvbnFactory } from "@zxcvbn-ts/core";
import * as common from "@zxcvbn-ts/language-common";
import * as english from "@zxcvbn-ts/language-en";
import { COMMON_PASSWORDS } from "./common-passwords.ts";

export type Strength = "weak" | "fair" | "strong";

/** By zxcvbn's score. Below 3, a hundred million guesses would find the password. */
const STRENGTHS = ["weak", "weak", "weak", "fair", "strong"] as const;

const zxcvbn = new ZxcvbnFactory({
  dictionary: { ...common.dictionary, ...english.dictionary },
  graphs: common.adjacencyGraphs,
  // The time grows steeply with the length, and the check runs at every key.
  maxLength: 64,
});

/** The share of characters that two texts have in common, from which they count as alike. */
const ALIKE = 0.7;

/** Django's rule for a password that resembles a name. It also catches the name's anagrams. */
function areAlike(password: string, word: string): boolean {
  const [characters, unmatched] = [Array.from(password), Array.from(word)];
  const total = characters.length + unmatched.length;
  let shared = 0;
  for (const character of characters) {
    const at = unmatched.indexOf(character);
    if (at >= 0) shared += unmatched.splice(at, 1).length;
  }
  return (2 * shared) / total >= ALIKE;
}

/** `known` holds what an attacker would try first, such as the username and the site's name. */
export function strengthOf(password: string, known: string[]): Strength {
  const words = known
    .flatMap((text) => [text, ...text.split(/[^\p{L}\p{N}]+/u), ...text.split(/[^\p{L}\p{N}_]+/u)])
    .filter(Boolean);
  const lower = password.toLowerCase();
  if (COMMON_PASSWORDS.has(lower.trim())) return "weak";
  if (words.some((word) => areAlike(lower, word.toLowerCase()))) return "weak";
  return STRENGTHS[zxcvbn.check(password, words).score];
}
