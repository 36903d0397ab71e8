/** What an agent says to a prompt: the prompt itself, or to "COUNT words", so many pieces. */
export function piecesOf(text) {
  return /^\d+ words$/.test(text) ? Array(Number.parseInt(text, 10)).fill("word ") : [text];
}
