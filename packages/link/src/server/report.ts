import {
  type Caller,
  collectOutput,
  describeEnding,
  isFinished,
  outputParts,
  readResult,
  renderPart,
  renderQuestion,
  TaskCursor,
  type Tasks,
  waitingFor,
} from "@proto/core";
import { resultTypes } from "@proto/core/internal";
import type { TaskReport } from "../families.js";
import * as wire from "../wire.js";

/** Waits until a task has ended or is at a question, or `signal` aborts. */
export async function settle(tasks: Tasks, id: string, caller: Caller, signal: AbortSignal) {
  const { state, seq: after, question } = await tasks.get(id, caller);
  if (isFinished(state) || question) return;
  for await (const _ of tasks.follow(id, caller, { after, types: ["question"], signal })) return;
}

export async function report(tasks: Tasks, id: string, caller: Caller): Promise<TaskReport> {
  const { agent, conversationId, state, question, seq } = await tasks.get(id, caller);
  const types = [...resultTypes, "warning"] as const;
  const events = await readResult(tasks, id, caller, { types, upTo: seq });
  const output = collectOutput(events);
  const parts = outputParts(output);
  const cursor = new TaskCursor(id);
  for (const event of events) cursor.apply(event);
  const warnings = cursor.warnings.map(({ message }) => message);
  return {
    task_id: id,
    agent_id: agent,
    session_id: conversationId,
    status: state,
    output: parts.map(renderPart).join("\n"),
    parts: parts.some(({ type }) => type !== "text") ? wire.parts.parse(parts) : undefined,
    question: question && wire.openQuestion.parse(question),
    prompt: question && (waitingFor({ id, question }).notice ?? renderQuestion(question)),
    warnings: warnings.length > 0 ? warnings : undefined,
    error: output.ending && state !== "completed" ? describeEnding(output.ending) : undefined,
  };
}
