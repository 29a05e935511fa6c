/** Without case and accents, so that "zoe" finds "Zoë". */
function plain(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** The items whose texts hold every word of `query`, in any order. */
export function matching<Item>(
  items: Item[],
  query: string,
  texts: (item: Item) => string[],
): Item[] {
  const words = plain(query).match(/\S+/g);
  if (!words) return items;
  return items.filter((item) => {
    const text = plain(texts(item).join(" "));
    return words.every((word) => text.includes(word));
  });
}

/** Whether the user may be typing `username`. Before anything is typed, any name may be meant. */
export function startsLike(username: string, typed: string): boolean {
  return plain(username).startsWith(plain(typed).trim());
}

/** Whether two usernames differ in nothing but case, form or the space around them. */
export function isSameName(a: string, b: string): boolean {
  const fold = (name: string) => name.normalize("NFKC").toLowerCase().trim();
  return fold(a) === fold(b);
}

/** Sorts the typed name first, then those that start like it, then the rest in their old order. */
export function byTypedName<Item extends { username: string }>(items: Item[], typed: string) {
  const rank = ({ username }: Item) =>
    Number(!isSameName(username, typed)) + Number(!startsLike(username, typed));
  return typed.trim() ? items.toSorted((a, b) => rank(a) - rank(b)) : items;
}
