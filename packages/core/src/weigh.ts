/** What an object or an array costs beside its content, in the units of a character of text. */
export const containerBytes = 32;

const wide = /[^\0-\xff]/;

/** Whether each character of `text` takes two bytes. Of a one-byte string, V8 knows without looking. */
export function isWide(text: string): boolean {
  return wide.test(text);
}

/** About how much memory a JSON value takes. It costs a step for each value, not for each byte. */
export function weigh(value: unknown): number {
  if (typeof value === "string") return (isWide(value) ? 2 : 1) * value.length + 2;
  if (typeof value !== "object" || value === null) return 8;
  let bytes = containerBytes;
  if (Array.isArray(value)) for (const item of value) bytes += weigh(item);
  else for (const key in value) bytes += key.length + weigh(value[key as keyof typeof value]);
  return bytes;
}

/**
 * The same for JSON that is still text, and that came as so many `bytes`. One character outside ASCII
 * can double what a string takes, and `{}` takes many times its two bytes once it is parsed.
 */
export function weighText(text: string, bytes = text.length): number {
  const containers = occurrences(text, "{") + occurrences(text, "[");
  return (bytes > text.length ? 2 : 1) * text.length + containers * containerBytes;
}

function occurrences(text: string, char: string): number {
  let count = 0;
  for (let at = text.indexOf(char); at !== -1; at = text.indexOf(char, at + 1)) count++;
  return count;
}
