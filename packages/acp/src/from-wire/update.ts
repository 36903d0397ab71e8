import { createMessage, type JsonObject, type OutputEvent } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { isRestart, restoreArtifact } from "../extension.js";
import { keep, present } from "../native.js";
import { chunk, plan, type SessionNotification, toolCall } from "../wire.js";
import { fromBlock } from "./content.js";
import { fromToolCall } from "./tool.js";

/** An update that the neutral model has no event for, or that we cannot read, travels whole. */
export function fromUpdate(notification: SessionNotification): OutputEvent {
  const { sessionId: _sessionId, update, ...outer } = notification;
  const { sessionUpdate, ...fields } = update;
  const $params = present(outer);

  if (isRestart(fields)) return { type: "restart" };
  const isThought = sessionUpdate === "agent_thought_chunk";
  if (isThought || sessionUpdate === "agent_message_chunk") {
    const { content, ...rest } = chunk.safeParse(fields).data ?? {};
    const part = content && fromBlock(content);
    const noted = part && !isThought && restoreArtifact(rest, part);
    if (noted) return { ...noted.event, ...keep({ ...noted.rest, $params }) };
    if (part?.type === "text") {
      const leftovers = keep({ ...rest, content: part.native?.acp, $params });
      return { type: isThought ? "thought" : "text", text: part.text, ...leftovers };
    }
    if (part && !isThought) {
      const artifact = { id: crypto.randomUUID(), parts: [part] };
      return { type: "artifact", artifact, last: true, ...keep({ ...rest, $params }) };
    }
  } else if (sessionUpdate === "tool_call" || sessionUpdate === "tool_call_update") {
    const call = toolCall.safeParse(fields).data;
    if (call)
      return { type: "tool", activity: fromToolCall(call), ...keep({ sessionUpdate, $params }) };
  }
  const native = { acp: { ...update, ...($params && { $params }) } };
  const text = renderPlan(update);
  if (!text) return { type: "native", native };
  return { type: "status", message: createMessage(text, { direction: "notification" }), native };
}

const checkboxes = new Map([
  ["completed", "[x]"],
  ["in_progress", "[~]"],
]);

/** A plan as a checklist, for callers that have no plans. */
function renderPlan(update: JsonObject): string | undefined {
  if (update.sessionUpdate !== "plan" && update.sessionUpdate !== "plan_update") return undefined;
  const body = update.sessionUpdate === "plan" ? update : objectOf(update.plan);
  if (typeof body.content === "string") return body.content;
  const { entries } = plan.parse(body);
  const lines = entries.map(
    ({ status, content }) => `- ${checkboxes.get(status) ?? "[ ]"} ${content}`,
  );
  return lines.length > 0 ? ["Plan:", ...lines].join("\n") : undefined;
}
