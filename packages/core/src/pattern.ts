import picomatch from "picomatch";

/**
 * Tests names against globs. Every rule about names uses this one, so that a pattern means the same
 * wherever it is written. A name is not a path: `*` stands for any text, slashes and dots included.
 */
export function matcher(patterns: string | readonly string[]): (name: string) => boolean {
  const globs = [patterns].flat().filter(Boolean).map(withOptionalParts).map(asFileName);
  const isMatch = picomatch(globs, { windows: false });
  return (name) => isMatch(asFileName(name));
}

/** Two stars that are a whole part between slashes may also stand for no part at all. */
function withOptionalParts(pattern: string): string {
  return pattern.replace(/(?<=^|[/{,])\*\*\//g, "{,*/}").replace(/\/\*\*(?=$|[,}])/g, "{,/*}");
}

/** Without slashes, and with a letter first, none of picomatch's rules for paths applies. */
function asFileName(text: string): string {
  return `x${text.replaceAll("/", "\uffff")}`;
}
