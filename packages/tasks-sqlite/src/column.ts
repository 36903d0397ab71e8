// The driver cuts text at a NUL, and UTF-8 has no place for half of a surrogate pair, so keys that
// differ would become one. Those characters, and the mark itself, are stored as a mark and four hex
// digits. JSON holds none of them, so a body is stored as it is.

const mark = "\u0001";
const unsafe = new RegExp(`[\\0${mark}\\p{Surrogate}]`, "gu");
/** Far quicker, and finds nothing in most text. */
const mayBeUnsafe = new RegExp(`[\\0${mark}\\ud800-\\udfff]`);
const escaped = new RegExp(`${mark}(.{4})`, "g");

export function toColumn<Value>(value: Value): Value | string {
  if (typeof value !== "string" || !mayBeUnsafe.test(value)) return value;
  return value.replace(unsafe, (char) => mark + char.charCodeAt(0).toString(16).padStart(4, "0"));
}

export function fromColumn(text: string): string {
  return text.replace(escaped, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}
