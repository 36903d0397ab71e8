import { isDeepStrictEqual } from "node:util";
import {
  type Codec,
  createMessage,
  isFinished,
  type JsonObject,
  type Message,
  type Part,
  ProtoError,
  parseJson,
  renderPart,
} from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { decodeRpc, encodeRpc, type RpcId, type RpcMessage, validate } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { isCard } from "./detect.js";
import { legacyFrame, legacySend } from "./dialects/legacy-json.js";
import { enumNames, type Mapping } from "./dialects/mapping.js";
import { fromSendRequest, fromWireMessage, fromWirePart, neutralStates } from "./from-wire.js";
import { keep, kept } from "./native.js";
import { toSendRequest, toWireMessage, type Warn } from "./to-wire.js";
import { frameSchema, sendRequestSchema, taskSchema, type WireTask } from "./wire.js";

const integer = /^(0|-?[1-9]\d{0,99})$/;

/** A `SendMessage` request, result or error, of either version. Its JSON-RPC id is the message's `correlationId`. */
export const codec: Codec = {
  decode(bytes) {
    const text = new TextDecoder().decode(bytes);
    const rpc = decodeRpc(text);
    if (rpc.kind === "invalid") {
      const error = ProtoError.from(rpc.error.cause ?? rpc.error, "invalid_request");
      if (error.code !== "invalid_request") throw error;
      return fromBare(objectOf(parseJson(text)), error);
    }
    const id = "id" in rpc ? rpc.id : undefined;
    // Digits are written back as a number, so an id that was a string of them is kept as it was.
    const $id = typeof id === "string" && integer.test(id) ? id : undefined;
    const $legacy = isLegacy(rpc) || undefined;
    const message = fromRpc($legacy ? translate(rpc, "read") : rpc);
    return {
      ...message,
      ...keep({ ...kept(message), $id, $legacy }),
      correlationId: id?.toString(),
    };
  },
  encode(message, warn) {
    for (const feature of ["source", "target"] as const) {
      if (message[feature]) warn({ feature, message: `An A2A message has no ${feature}.` });
    }
    const rpc = toRpc(message, warn);
    return new TextEncoder().encode(
      encodeRpc(kept(message).$legacy ? translate(rpc, "write") : rpc),
    );
  },
};

/** What comes with no JSON-RPC around it: a card, or a body of the REST binding. */
function fromBare(body: JsonObject, otherwise: ProtoError): Message {
  if (isCard(body)) throw new ProtoError("unsupported", "A card carries no message.");
  if (taskSchema.safeParse(body).success) return fromBare({ task: body }, otherwise);
  if (sendRequestSchema.safeParse(body).success && objectOf(body.message).role !== "ROLE_AGENT")
    return fromRpc({ kind: "request", id: 0, method: "SendMessage", params: body });
  if (frameSchema.safeParse(body).success) return fromRpc({ kind: "result", id: 0, result: body });
  throw otherwise;
}

const sends = enumNames({ SendMessage: "message/send", SendStreamingMessage: "message/stream" });

function isLegacy(rpc: RpcMessage): boolean {
  if (rpc.kind === "result") return objectOf(rpc.result).kind !== undefined;
  return "method" in rpc && sends.read(rpc.method) !== rpc.method;
}

/** From 0.3, or back to it. */
function translate(rpc: RpcMessage, way: keyof Mapping): RpcMessage {
  if (rpc.kind === "error") return rpc;
  if (rpc.kind === "result") return { ...rpc, result: legacyFrame[way](rpc.result) ?? null };
  const params = objectOf(legacySend[way](rpc.params));
  return { ...rpc, method: `${sends[way](rpc.method)}`, params };
}

function fromRpc(rpc: RpcMessage): Message {
  if (rpc.kind === "error") {
    const { message, ...$error } = rpc.error;
    return createMessage(message, { direction: "error", ...keep({ $error }) });
  }
  if (rpc.kind === "result") {
    const given = objectOf(rpc.result);
    const { task, message } =
      given.task || given.message ? validate(frameSchema, given, "result") : {};
    if (message) return also(fromWireMessage(message, "response"), message);
    if (!task) throw new ProtoError("unsupported", "The result is not a message or a task.");
    const state = neutralStates[task.status.state] ?? "working";
    const direction = isFinished(state) && state !== "completed" ? "error" : "response";
    return createMessage(partsOf(task), { id: task.id, direction, ...keep({ $task: task }) });
  }
  const $streaming = rpc.method === "SendStreamingMessage" || undefined;
  if (!$streaming && rpc.method !== "SendMessage") {
    throw new ProtoError("unsupported", `"${rpc.method}" does not carry an A2A message.`);
  }
  const request = validate(sendRequestSchema, rpc.params, "params");
  return also(fromSendRequest(request), request.message, { $streaming });
}

/** With no connection there is nothing to map ids to, so they are kept as they are. */
function also(message: Message, { taskId, contextId }: JsonObject, more?: JsonObject): Message {
  const fields = omit(kept(message), "$task", "$error", "$streaming");
  return { ...message, ...keep({ ...fields, taskId, contextId, ...more }) };
}

function toRpc(whole: Message, warn: Warn): RpcMessage {
  const {
    $id,
    $legacy: _legacy,
    $streaming,
    $task,
    $error,
    taskId,
    contextId,
    ...a2a
  } = kept(whole);
  const message = { ...whole, native: { a2a } };
  const ids = { taskId: taskId?.toString(), contextId: contextId?.toString() };
  const named = message.correlationId ?? message.id;
  const id = named === $id ? named : toRpcId(named);

  if ($task) {
    if (isDeepStrictEqual(partsOf($task as WireTask), message.parts)) {
      return { kind: "result", id, result: { task: $task } };
    }
    warn({ feature: "a2a.$task", message: "The task's parts were changed, and go without it." });
  }
  if (message.direction === "response") {
    const result = { message: toWireMessage(message, "ROLE_AGENT", ids, warn) };
    return { kind: "result", id, result };
  }
  if (message.direction === "error") {
    if (message.metadata || message.parts.some(({ type }) => type !== "text")) {
      warn({ feature: "error", message: "An A2A error holds only text." });
    }
    const text = message.parts.map(renderPart).join("\n");
    const error = { code: rpcCodes.internalError, ...($error as JsonObject), message: text };
    return { kind: "error", id: message.correlationId === undefined ? null : id, error };
  }
  if (message.direction === "notification") {
    warn({ feature: "notification", message: "A2A has no notification: it became a request." });
  }
  const method = $streaming ? "SendStreamingMessage" : "SendMessage";
  return { kind: "request", id, method, params: toSendRequest(message, ids, warn) };
}

function toRpcId(id: string): RpcId {
  if (!integer.test(id)) return id;
  return Number.isSafeInteger(Number(id)) ? Number(id) : BigInt(id);
}

function partsOf({ artifacts = [], status }: WireTask): Part[] {
  return [...artifacts, status.message].flatMap((holder) => holder?.parts ?? []).map(fromWirePart);
}
