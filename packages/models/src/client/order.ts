import type { Turn } from "@proto/core";

/**
 * A history in the order that every API takes. What the model said in a row is one turn, and the
 * next holds all the results of its calls, whatever a client has put between.
 */
export function inOrder(turns: Turn[]): Turn[] {
  const all: Turn[] = [];
  /** By a call's id, the turn for its result. */
  const resultTurns = new Map<string, Turn>();
  let open: { assistant: Turn; results: Turn } | undefined;
  for (const { role, parts, cache } of turns) {
    if (role === "assistant") {
      if (!open) {
        open = { assistant: { role, parts: [] }, results: { role: "user", parts: [] } };
        all.push(open.assistant, open.results);
      }
      open.assistant.cache = cache ?? open.assistant.cache;
      for (const part of parts) {
        open.assistant.parts.push(part);
        if (part.type === "tool-call") resultTurns.set(part.id, open.results);
      }
      continue;
    }
    open = undefined;
    const own: Turn = { role, parts: [] };
    let rest = own;
    for (const part of parts) {
      const results = part.type === "tool-result" ? resultTurns.get(part.id) : undefined;
      if (results && results === all.at(-1) && own.parts.length === 0) rest = results;
      (results ?? rest).parts.push(part);
    }
    rest.cache = cache ?? rest.cache;
    if (own.parts.length > 0) all.push(own);
  }
  return all.filter(({ parts }) => parts.length > 0).map(withoutTrailingReasoning);
}

/** Reasoning that led to nothing, as when a cap cut it off, is refused. */
function withoutTrailingReasoning(turn: Turn): Turn {
  const { role, parts } = turn;
  if (role !== "assistant" || parts.some(({ type }) => type === "tool-call")) return turn;
  const last = parts.findLastIndex((part) =>
    part.type === "text" ? part.text.trim() : part.type !== "reasoning",
  );
  return { ...turn, parts: parts.slice(0, last + 1) };
}
