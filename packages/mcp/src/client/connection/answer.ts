import {
  type Answer,
  abortable,
  type Json,
  type JsonObject,
  ProtoError,
  type Question,
} from "@proto/core";
import { formIssues } from "@proto/core/internal";
import { fromElicitation } from "../../elicitation.js";
import { withoutRelayEnvelope } from "../../native.js";
import { at } from "../../wire.js";
import { mcpPeer } from "../requester.js";
import type { OpenCall } from "./open-calls.js";

/** What a server wants of its client. `id` is its key in an input round. */
export interface ServerRequest {
  method: string;
  params?: JsonObject;
  id?: string;
}

/**
 * Puts a server's request to the caller of `call`. A form is a question that any caller can be asked;
 * the rest only an MCP client can answer. It is withdrawn when the call ends, unless it `outlastsCall`.
 */
export async function answer(
  { method, params: given, id }: ServerRequest,
  call: OpenCall,
  withdrawn?: AbortSignal,
  outlastsCall = false,
): Promise<Json> {
  const params = withoutRelayEnvelope(given);
  const { context, scheduled } = call;
  const peer = mcpPeer(context);
  call.over ??= new AbortController();
  const ends = [context.signal, withdrawn, outlastsCall ? undefined : call.over.signal];
  const signal = AbortSignal.any(ends.filter((end) => end !== undefined));
  signal.throwIfAborted();

  call.answering++;
  if (scheduled) scheduled.askedAt = performance.now();
  try {
    if (method === "elicitation/create" && params?.mode !== "url" && params?.task === undefined) {
      const { question, writeReply } = fromElicitation(params);
      question.id ??= id;
      const reply = await abortable(context.ask(question, { signal }), signal);
      // An MCP client applies defaults itself, so what it leaves out is meant to be left out.
      return writeReply(peer ? reply : withDefaults(reply, question));
    }
    if (!peer) throw new ProtoError("unsupported", `The caller cannot answer "${method}".`);
    const result = await peer.request(method, params, { signal, id });
    const taskId = at(result, "task", "taskId");
    if (typeof taskId === "string") call.tasks = [...(call.tasks ?? []), taskId];
    return result;
  } finally {
    if (--call.answering === 0 && scheduled) scheduled.askedAt = undefined;
  }
}

function withDefaults(given: Answer, question: Question): Answer {
  if (given.kind !== "form" || question.kind !== "form") return given;
  const defaults = Object.entries(question.schema.properties ?? {})
    .map(([name, field]) => [name, at(field, "default")])
    .filter(([, value]) => value !== undefined);
  const issues = formIssues(question.schema, { ...Object.fromEntries(defaults), ...given.values });
  // A default that its own field refuses, such as null for a string, would spoil a good answer.
  const fitting = defaults.filter(([name]) => !issues.some(({ path }) => path[0] === name));
  return { ...given, values: { ...Object.fromEntries(fitting), ...given.values } };
}
