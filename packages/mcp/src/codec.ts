import {
  type Codec,
  createMessage,
  isJsonObject,
  type Message,
  type Part,
  ProtoError,
  renderPart,
  type ToolCall,
  type ToolResult,
  type Warning,
} from "@proto/core";
import { decodeRpc, encodeRpc, type RpcId, type RpcMessage } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { isForeignBlock } from "./content.js";
import { fromWireCall, fromWireResult } from "./from-wire.js";
import { toNative } from "./native.js";
import { toWireCall, toWireResult } from "./to-wire.js";
import { legacy, modern } from "./wire.js";

type Warn = (warning: Warning) => void;

const integer = /^(0|-?[1-9]\d{0,99})$/;

/** A `tools/call` request, its result or its error. The JSON-RPC id is the `correlationId`. */
export const codec: Codec = {
  decode(bytes) {
    const rpc = decodeRpc(new TextDecoder().decode(bytes));
    if (rpc.kind === "invalid") {
      const code = rpc.error.code === rpcCodes.parseError ? "malformed" : "invalid_request";
      throw new ProtoError(code, rpc.error.message);
    }
    if (rpc.kind === "notification" || (rpc.kind === "request" && rpc.method !== "tools/call")) {
      throw new ProtoError("unsupported", `"${rpc.method}" is not a call of a tool.`);
    }
    const id = String(rpc.id);
    // Digits are written back as a number, so an id that was a string of them is kept as it was.
    const kept = { id: typeof rpc.id === "string" && integer.test(id) ? id : undefined };
    if (rpc.kind === "error") {
      const { message, ...error } = rpc.error;
      const correlationId = rpc.id === null ? undefined : id;
      const native = toNative({ ...kept, error });
      return createMessage(message, { direction: "error", correlationId, native });
    }
    const fields = { correlationId: id, native: toNative(kept) };
    if (rpc.kind === "request") {
      const call = fromWireCall(rpc.params);
      const part: Part = { ...call, type: "tool-call", id, arguments: call.arguments ?? {} };
      return createMessage([part], { ...fields, target: call.name });
    }
    const { result } = rpc;
    if (!isJsonObject(result) || (result.content ?? result.structuredContent) === undefined) {
      throw new ProtoError("unsupported", "The result is not that of a finished tool call.");
    }
    const part: Part = { ...fromWireResult(result, "invalid_request"), type: "tool-result", id };
    return createMessage([part], { ...fields, direction: "response" });
  },

  encode(message, warn) {
    if (message.metadata && Object.keys(message.metadata).length > 0) {
      warn({ feature: "metadata", message: "The message's metadata was left out." });
    }
    return new TextEncoder().encode(encodeRpc(toRpc(message, warn)));
  },
};

function toRpc(message: Message, warn: Warn): RpcMessage {
  const { direction, parts, correlationId, native } = message;
  const main = parts.find((part) => part.type === "tool-call" || part.type === "tool-result");
  if (direction === "error") {
    const original = native?.mcp?.error;
    const error = { code: rpcCodes.internalError, ...(isJsonObject(original) && original) };
    const id = correlationId === undefined ? null : toId(correlationId, message);
    return { kind: "error", id, error: { ...error, message: asText(parts, warn) } };
  }
  if (main && parts.length > 1) {
    const text = `An MCP message holds one ${main.type}, so the other parts were left out.`;
    warn({ feature: "parts", message: text });
  }
  const id = toId(main?.id ?? correlationId ?? message.id, message);
  if (main ? main.type === "tool-result" : direction === "response") {
    const result = main?.type === "tool-result" ? main : asResult(parts);
    const revision = result.native?.mcp?.resultType === undefined ? legacy : modern;
    return { kind: "result", id, result: toWireResult(result, { revision, warn }) };
  }
  const call = main?.type === "tool-call" ? main : asAgentCall(message, warn);
  return { kind: "request", id, method: "tools/call", params: toWireCall(call) };
}

function toId(id: string, { native }: Message): RpcId {
  if (native?.mcp?.id === id || !integer.test(id)) return id;
  return Number.isSafeInteger(Number(id)) ? Number(id) : BigInt(id);
}

/** The first data part is the structured result, and the rest is content. */
function asResult(parts: Part[]): ToolResult {
  const data = parts.find((part) => part.type === "data" && !isForeignBlock(part));
  if (data?.type !== "data") return { parts };
  const shown = (part: Part): Part =>
    part === data ? { type: "text", text: renderPart(part) } : part;
  return { parts: parts.map(shown), structured: data.data };
}

/** A message for an agent is a call of the tool that the agent is served as. */
function asAgentCall({ target, parts }: Message, warn: Warn): ToolCall {
  if (target === undefined) {
    warn({
      feature: "target",
      message: 'The message has no target, so it calls the tool "agent".',
    });
  }
  return { name: target ?? "agent", arguments: { message: asText(parts, warn) } };
}

function asText(parts: Part[], warn: Warn): string {
  for (const { type } of parts) {
    if (type === "text") continue;
    warn({ feature: type, message: `Only text fits here, so a ${type} part was sent as text.` });
  }
  return parts.map(renderPart).join("\n");
}
