// Loaded on demand, since the dictionaries are large.
import { ZxcvbnFactory } from "@zxcvbn-ts/core";
import * as common from "@zxcvbn-ts/language-common";
import * as english from "@zxcvbn-ts/language-en";

export type Strength = "weak" | "fair" | "strong";

/** By zxcvbn's score. Below 3, a hundred million guesses would find the password. */
const STRENGTHS = ["weak", "weak", "weak", "fair", "strong"] as const;

const zxcvbn = new ZxcvbnFactory({
  dictionary: { ...common.dictionary, ...english.dictionary },
  graphs: common.adjacencyGraphs,
  // The time grows steeply with the length, and the check runs at every key.
  maxLength: 64,
});

/** `known` holds what an attacker would try first, such as the username and the site's name. */
export function strengthOf(password: string, known: string[]): Strength {
  const words = known.flatMap((text) => [text, ...text.split(/[^\p{L}\p{N}]+/u)]);
  return STRENGTHS[zxcvbn.check(password, words.filter(Boolean)).score];
}
