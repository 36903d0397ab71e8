import type { JsonObject } from "@proto/core";
import { objectsOf, omit, stringOf } from "@proto/core/internal";
import type { Target, Warn } from "@proto/models";
import type { ClaudeConfig } from "../config.js";
import { isThinking, stateOf, toThinking } from "../thinking.js";
import { samplingFields, versions } from "../wire.js";
import { withAllowedThinking, withBudgetBelow } from "./thinking-budget.js";

/** Makes a caller's own body fit the backend. */
export function adaptMessages(
  given: JsonObject,
  config: ClaudeConfig,
  { owns, ids, warn }: Target,
): JsonObject {
  const body = withBudgetBelow(config.maxTokens, inGeneration(given, config, warn), warn);
  let hasDropped = false;
  const adapt = (block: JsonObject): JsonObject | JsonObject[] => {
    if (block.type === "tool_use") return { ...block, id: ids.call(`${block.id}`) };
    if (block.type === "tool_result")
      return { ...block, tool_use_id: ids.result(`${block.tool_use_id}`) };
    const state = isThinking(block) ? stateOf(block) : undefined;
    if (!state) return block;
    if (!owns(state)) {
      hasDropped = true;
      return [];
    }
    if (state.issuer === undefined) return block;
    return toThinking({ type: "reasoning", text: stringOf(block.thinking) ?? "", state });
  };
  const messages = objectsOf(body.messages).flatMap<JsonObject>((message) => {
    if (!Array.isArray(message.content) || message.content.length === 0) return message;
    const content = objectsOf(message.content).flatMap<JsonObject>(adapt);
    return content.length > 0 ? { ...message, content } : [];
  });
  return hasDropped ? withAllowedThinking({ ...body, messages }, warn) : { ...body, messages };
}

/** A caller of the older generation may send sampling values, which the newer does not have. */
function inGeneration(body: JsonObject, { version }: ClaudeConfig, warn: Warn): JsonObject {
  if (version !== versions[1]) return body;
  for (const feature of samplingFields.filter((key) => body[key] != null))
    warn({ feature, message: `The model does not take "${feature}".` });
  return omit(body, ...samplingFields);
}
