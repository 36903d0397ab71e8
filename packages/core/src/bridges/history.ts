import { stringifyJson } from "../json.js";
import { type Part, renderPart } from "../message.js";
import type { ModelRequest, Turn } from "../ports/model.js";

/** What a model's caller has said and been told. */
export type History = Pick<ModelRequest, "instructions" | "turns">;

export function renderTurn({ parts }: Turn): string {
  return parts.flatMap((part) => (part.type === "reasoning" ? [] : renderPart(part))).join("");
}

/** Clients trim a reply before they send it back. Two files of one name may still differ. */
export function identify(turn: Turn): [role: string, content: string[]] {
  const files = turn.parts.flatMap((part) => (part.type === "file" && part.bytes) || []);
  return [turn.role, [renderTurn(turn).trim(), ...files]];
}

export async function digest(...values: unknown[]): Promise<string> {
  const bytes = new TextEncoder().encode(stringifyJson(values));
  return Buffer.from(await crypto.subtle.digest("SHA-256", bytes)).toString("hex");
}

/** The hash of a history that goes on with `turns`, which end with the assistant's. */
export async function extendHash(hash: string, turns: readonly Turn[]): Promise<string> {
  let extended = hash;
  let from = 0;
  for (const [at, { role }] of turns.entries()) {
    if (role !== "assistant") continue;
    extended = await digest(extended, turns.slice(from, at + 1).map(identify));
    from = at + 1;
  }
  return extended;
}

/** Where the turns that are new to the agent begin: all since the assistant last spoke. */
export function firstNewTurn(turns: readonly Turn[]): number {
  return turns.findLastIndex(({ role }) => role === "assistant") + 1;
}

export function withoutNewTurns({ instructions, turns }: History): History {
  return { instructions, turns: turns.slice(0, firstNewTurn(turns)) };
}

/** A history with its files, for an agent that has not seen it. */
export function transcript({ instructions, turns }: History): Part[] {
  const lines = turns.map((turn) => `${turn.role}: ${renderTurn(turn)}`);
  const text = [instructions, ...lines].filter(Boolean).join("\n\n");
  const files = turns.flatMap(({ parts }) => parts.filter(({ type }) => type === "file"));
  return text ? [{ type: "text", text }, ...files] : [];
}
