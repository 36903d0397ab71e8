import type { Context } from "../context.js";
import { ProtoError, withSourceNamed } from "../errors.js";
import { type Part, textOf } from "../message.js";
import { appendPiece, continuesText } from "../output.js";
import type { AgentEvent } from "../ports/agent.js";
import type { Model, ModelEnding, ModelRequest, Turn } from "../ports/model.js";

export type ModelReply = { parts: Part[]; reason: ModelEnding["reason"] };

/**
 * Calls a model, and streams its reply as an agent's events. `hasSpoken` sets it off from earlier text.
 * `parts` is filled with the reply as it comes.
 */
export async function* streamReply(
  model: Model,
  request: ModelRequest,
  context: Context,
  { hasSpoken, parts }: { hasSpoken: boolean; parts: Part[] },
): AsyncGenerator<AgentEvent, ModelReply> {
  let gap = hasSpoken ? "\n\n" : "";
  try {
    for await (const event of model.generate(request, context)) {
      // After a cancel, one more piece of output would be the last event that is taken from the agent.
      context.signal.throwIfAborted();
      if (event.type === "end" && event.reason === "other")
        throw new ProtoError("backend_failed", `The model stopped early: ${event.detail}.`);
      if (event.type === "end") return { parts, reason: event.reason };
      if (event.type === "tool-delta") context.progress({});
      if (event.type === "usage" || event.type === "tool-delta" || event.type === "frame") continue;
      const last = parts.at(-1);
      if (event.type === "text" && last?.type === "text" && !continuesText(last, event))
        gap = "\n\n";
      appendPiece(parts, event);
      if (event.type === "file")
        yield {
          type: "artifact",
          artifact: { id: crypto.randomUUID(), parts: [event] },
          last: true,
        };
      if (event.type === "tool-call" || event.type === "file" || !event.text) continue;
      if (event.type === "reasoning") yield { type: "thought", text: event.text };
      else {
        yield { type: "text", text: gap + event.text };
        gap = "";
      }
    }
  } catch (error) {
    // The agent's caller did not call the model, and is given only a code and a message.
    throw withSourceNamed(error);
  }
  throw new ProtoError("backend_failed", "The model stopped before finishing its reply.");
}

/**
 * Only plain text, as APIs refuse reasoning without its signature, a call without its result, and a blank
 * turn. The note keeps a model from taking up later what its caller has called off.
 */
export function stoppedReply(parts: Part[]): Turn {
  const text = `${textOf(parts)}\n\n[The user stopped this reply.]`.trimStart();
  return { role: "assistant", parts: [{ type: "text", text }] };
}
