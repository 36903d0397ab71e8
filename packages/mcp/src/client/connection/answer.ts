import {
  type Answer,
  abortable,
  type Context,
  type Json,
  type JsonObject,
  type Peer,
  ProtoError,
  type Question,
} from "@proto/core";
import { RpcError } from "@proto/wire";
import { fromElicitation } from "../../elicitation.js";
import { withoutRelayEnvelope } from "../../native.js";
import { at } from "../../wire.js";
import type { OpenCall } from "../transport/transport.js";

/** What a server wants of its client. `id` is its key in an input round. */
export interface ServerRequest {
  method: string;
  params?: JsonObject;
  id?: string;
}

export function mcpPeer({ peer }: Context): Peer | undefined {
  return peer?.protocol === "mcp" ? peer : undefined;
}

/**
 * Answers a server's request on behalf of the call that caused it. A form is a question that any
 * caller can be asked; the rest only an MCP client can answer. It is withdrawn when the call ends,
 * unless it `mayBeAnothers`.
 */
export async function answer(
  request: ServerRequest,
  call: OpenCall,
  withdrawn?: AbortSignal,
  mayBeAnothers = false,
): Promise<Json> {
  const { method, id } = request;
  const params = withoutRelayEnvelope(request.params);
  const { context } = call;
  call.over ??= new AbortController();
  const ends = [context.signal, withdrawn, mayBeAnothers ? undefined : call.over.signal];
  const signal = AbortSignal.any(ends.filter((end) => end !== undefined));
  signal.throwIfAborted();

  if (method === "elicitation/create" && params?.mode !== "url" && params?.task === undefined) {
    const { question, writeReply } = fromElicitation(params);
    question.id ??= id;
    const given = await abortable(context.ask(question, { signal }), signal);
    // An MCP client applies defaults itself, so what it leaves out is meant to be left out.
    return writeReply(mcpPeer(context) ? given : withDefaults(given, question));
  }
  const peer = mcpPeer(context);
  if (!peer) throw new ProtoError("unsupported", `The caller cannot answer "${method}".`);
  const result = await peer.request(method, params, { signal, id });
  const taskId = at(result, "task", "taskId");
  if (typeof taskId === "string") call.tasks = [...(call.tasks ?? []), taskId];
  return result;
}

function withDefaults(given: Answer, question: Question): Answer {
  if (given.kind !== "form" || question.kind !== "form") return given;
  const defaults = Object.entries(question.schema.properties ?? {})
    .map(([name, field]) => [name, at(field, "default")])
    .filter(([, value]) => value !== undefined);
  return { ...given, values: { ...Object.fromEntries(defaults), ...given.values } };
}

/** Throws for a request that a server should not make of a client that declared `capabilities`. */
export function checkDeclared(method: string, capabilities: JsonObject): void {
  const [family = ""] = method.split("/", 1);
  // A form is declined rather than refused, which more servers take well.
  if (family !== "elicitation" && !at(capabilities, family)) throw RpcError.methodNotFound(method);
}
