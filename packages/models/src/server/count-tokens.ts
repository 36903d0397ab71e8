import { hasCode, type ModelRequest, type Part, renderPart, stringifyJson } from "@proto/core";
import { textIn } from "../content.js";
import type { Exchange } from "./exchange.js";
import { checkLosses, type Generation } from "./generate.js";

/** About what a page of a document or a large picture costs. */
const fileTokens = 1500;

/** A request's tokens as its model counts them, or if it cannot, an estimate with a warning. */
export async function countTokens(
  exchange: Exchange,
  asked: Omit<Generation, "writer">,
): Promise<number> {
  const { name, model, request } = asked;
  checkLosses(exchange, asked);
  const counted = await model.countTokens?.(request, exchange.context).catch((error) => {
    if (!hasCode(error, "not_found", "unsupported")) throw error;
  });
  if (counted !== undefined) return counted;
  const message = `"${name}" cannot count tokens, so they are estimated.`;
  exchange.context.warn({ feature: "count_tokens", message });
  return estimate(request);
}

/** Four bytes to a token is near for English and code, and a little low for Chinese. */
function estimate({ instructions = "", turns, tools = [] }: ModelRequest): number {
  const ofText = (text: string) => Buffer.byteLength(text) / 4;
  const ofParts = (parts: Part[]): number => parts.reduce((sum, part) => sum + ofPart(part), 4);
  const ofPart = (part: Part) => {
    if (part.type === "tool-result") return ofParts(part.parts);
    const text = part.type === "file" ? textIn(part) : renderPart(part);
    return text === undefined ? fileTokens : ofText(text);
  };
  const ofTurns = turns.reduce((sum, { parts }) => sum + ofParts(parts), 0);
  return Math.ceil(ofText(instructions + stringifyJson(tools)) + ofTurns);
}
