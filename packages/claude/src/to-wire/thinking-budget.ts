import type { JsonObject, ModelRequest } from "@proto/core";
import { numberOf, objectOf, objectsOf } from "@proto/core/internal";
import type { Warn } from "@proto/models";
import { budgetOf } from "@proto/models/internal";
import type { ClaudeConfig } from "../config.js";
import { isThinking } from "../thinking.js";

/** The API has no default, and every model gives at least this much. */
const usualMaxTokens = 8192;
const minBudget = 1024;

/** A budget is part of `max_tokens`. Where the caller set no cap, there is room for both. */
export function writeThinking(request: ModelRequest, config: ClaudeConfig, warn: Warn) {
  const { reasoning, maxTokens, toolChoice } = request;
  const cap = (more: number) =>
    Math.min(
      maxTokens ?? config.maxTokens ?? usualMaxTokens + more,
      config.maxTokens ?? Number.POSITIVE_INFINITY,
    );
  if (!reasoning || reasoning.effort === "none") return { max_tokens: cap(0) };
  const budget = budgetOf(request);
  const max_tokens = cap(budget);
  const hasBudget =
    (config.thinking ?? (reasoning.budgetTokens ? "budget" : "adaptive")) === "budget";
  const isForced = request.tools && (toolChoice === "required" || typeof toolChoice === "object");
  if (isForced || (hasBudget && max_tokens <= minBudget)) {
    warn({
      feature: "reasoning",
      message: "The model cannot think with a forced tool, or so few tokens.",
    });
    return { max_tokens: cap(0) };
  }
  if (!hasBudget)
    return {
      max_tokens,
      thinking: { type: "adaptive" },
      effort: reasoning.effort?.replace("minimal", "low"),
    };
  return { max_tokens, thinking: { type: "enabled", budget_tokens: within(max_tokens, budget) } };
}

function within(maxTokens: number, budget: number): number {
  return Math.max(budget < maxTokens ? budget : Math.floor(maxTokens * 0.75), minBudget);
}

/** A caller's own budget has to stay below the cap that the config lowers its `max_tokens` to. */
export function withBudgetBelow(cap: number | undefined, body: JsonObject, warn: Warn): JsonObject {
  const thinking = objectOf(body.thinking);
  const budget = numberOf(thinking.budget_tokens);
  if (cap === undefined || budget === undefined || budget < cap) return body;
  warn({ feature: "reasoning", message: 'The budget for thinking is cut to fit "maxTokens".' });
  const fitted = cap > minBudget ? { ...thinking, budget_tokens: within(cap, budget) } : undefined;
  return { ...body, thinking: fitted };
}

/** With a budget, a turn that is at its tools has to begin with the model's own thinking. */
export function withAllowedThinking(body: JsonObject, warn: Warn): JsonObject {
  if (objectOf(body.thinking).type !== "enabled") return body;
  const messages = objectsOf(body.messages);
  const hasResults = ({ content }: JsonObject) =>
    objectsOf(content).some(({ type }) => type === "tool_result");
  const asked = messages.findLastIndex(
    (message) => message.role === "user" && !hasResults(message),
  );
  const begun = messages.slice(asked + 1).find(({ role }) => role === "assistant");
  if (!begun || isThinking(objectsOf(begun.content)[0] ?? {})) return body;
  warn({
    feature: "reasoning",
    message: "This turn began without the model's thinking, so it goes on without.",
  });
  return { ...body, thinking: undefined };
}
