import { createHash } from "node:crypto";
import { namePattern } from "./schema.js";

/**
 * Other programs allow any title, but a name goes into URLs and tool names. One that would lose letters, or
 * that another backend has too, ends in a hash of its title, so that order never decides a name.
 */
export function nameFor(title: string, titles: string[]): string {
  if (namePattern.test(title)) return title;
  const plain = clean(title, 64);
  const losesLetters = /[^\P{L}A-Za-z]/u.test(withoutAccents(title));
  const isShared = titles.some((other) => other !== title && clean(other, 64) === plain);
  if (plain && !losesLetters && !isShared) return plain;
  const hash = createHash("sha256").update(title.normalize()).digest("hex").slice(0, 6);
  return `${clean(title, 57) || "server"}-${hash}`;
}

function clean(title: string, length: number): string {
  return withoutAccents(title)
    .replace(/[^\w.-]+|_{2,}/g, "-")
    .replace(/^[_.-]+/, "")
    .slice(0, length)
    .replace(/[_.-]+$/, "");
}

function withoutAccents(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "");
}
