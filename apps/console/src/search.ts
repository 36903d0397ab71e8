/** Whether each word of a search is somewhere in a thing's texts, in any case. */
export function searchFor(search = ""): (...texts: (string | undefined)[]) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return (...texts) => {
    const all = texts.join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
}
