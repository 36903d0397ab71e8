import { type Question, stringifyJson } from "@proto/core";
import { reveal } from "./format.js";

const longestInline = 120;

/** A question's words. A tool call's have its arguments in them, which are shown whole below too. */
export function wordsOf(question: Question): string {
  const input = question.kind === "permission" ? question.action?.input : undefined;
  const json = input === undefined ? "" : stringifyJson(input);
  const { text } = question;
  return reveal(
    json.length > longestInline ? text.replace(` with ${json}?`, " with these arguments?") : text,
  );
}
