import { containerBytes, isWide } from "./weigh.js";

/** `wide` counts the strings that have two-byte characters. */
type Count = { length: number; wide: number };

/**
 * What a reply that is gathered in pieces will take once it is one JSON text. That is more than its
 * pieces weigh: some characters are escaped, and one two-byte character anywhere doubles it all.
 */
export class ReplySize {
  readonly #total: Count = { length: 0, wide: 0 };
  readonly #byKey = new Map<string | number, Count>();

  get bytes(): number {
    return (this.#total.wide > 0 ? 2 : 1) * this.#total.length;
  }

  /** What is added under a `key` can be dropped again. */
  add(value: unknown, key?: string | number): void {
    const { length, wide } = this.#total;
    count(value, this.#total);
    if (key === undefined) return;
    const part = this.#byKey.get(key) ?? { length: 0, wide: 0 };
    part.length += this.#total.length - length;
    part.wide += this.#total.wide - wide;
    this.#byKey.set(key, part);
  }

  replace(value: unknown, key: string | number): void {
    this.drop(key);
    this.add(value, key);
  }

  drop(key: string | number): void {
    const part = this.#byKey.get(key);
    if (!part) return;
    this.#byKey.delete(key);
    this.#total.length -= part.length;
    this.#total.wide -= part.wide;
  }
}

function count(value: unknown, total: Count): void {
  if (typeof value === "string") {
    total.length += escapedLength(value) + 2;
    if (isWide(value)) total.wide++;
  } else if (typeof value === "object" && value !== null) {
    total.length += containerBytes;
    if (Array.isArray(value)) for (const item of value) count(item, total);
    else
      for (const key in value) {
        count(key, total);
        count(value[key as keyof typeof value], total);
      }
  } else total.length += 8;
}

/** All that comes before the space, the quotation mark and the backslash. */
const escaped = /[^ !#-[\]-\uffff]/;
/** How many characters JSON adds to each one up to the backslash, by its code. */
const added = Uint8Array.from(
  { length: 0x5d },
  (_, code) => JSON.stringify(String.fromCharCode(code)).length - 3,
);

function escapedLength(text: string): number {
  let { length } = text;
  const first = text.search(escaped);
  if (first === -1) return length;
  for (let at = first; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < added.length) length += added[code] ?? 0;
  }
  return length;
}
