const shortest = 4000;
const longest = 12_000;
/** Short lines fill a piece by their number. */
const manyLines = /^(?:[^\n]*\n){80}/;

/**
 * Cuts a text into pieces that a browser lays out apart: after a line, or failing that after a word.
 * More text at the end moves no cut that was made.
 */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = endOfPiece(text, start);
    pieces.push(text.slice(start, end));
    start = end;
  }
  return pieces;
}

function endOfPiece(text: string, start: number): number {
  const from = start + shortest;
  const lines = manyLines.exec(text.slice(start, from))?.[0];
  if (lines) return start + lines.length;
  const stretch = text.slice(from, start + longest);
  const line = stretch.indexOf("\n");
  if (line >= 0) return from + line + 1;
  if (text.length <= start + longest) return text.length;
  const word = stretch.lastIndexOf(" ");
  if (word >= 0) return from + word + 1;
  const isWithinPair = /[\ud800-\udbff]$/.test(stretch);
  return start + longest - (isWithinPair ? 1 : 0);
}
