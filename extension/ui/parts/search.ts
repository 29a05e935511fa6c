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
