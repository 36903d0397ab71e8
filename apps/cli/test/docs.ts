// What the docs tell users to write, for tests that run it.
import { readFileSync } from "node:fs";
import { expect } from "vitest";

/** The code blocks in `language` under a heading of a page in `docs/`. */
export function codeBlocks(page, heading, language) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  const section = text.split(/^## /m).find((one) => one.startsWith(`${heading}\n`));
  expect(section, `${page} has the heading "${heading}"`).toBeDefined();
  return [...section.matchAll(/^```(\w+).*\n([\s\S]*?)^```/gm)]
    .filter(([, given]) => given === language)
    .map(([, , code]) => code);
}

/** Each text that is to be replaced must be there, so that no test calls a page's own address. */
export function localize(text, replacements) {
  return Object.entries(replacements).reduce((result, [from, to]) => {
    expect(result).toContain(from);
    return result.replaceAll(from, to);
  }, text);
}
