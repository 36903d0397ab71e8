import {
  type Adapter,
  type Codec,
  createMessage,
  isJsonObject,
  type Json,
  type JsonObject,
  type Message,
  type Part,
  ProtoError,
  parseJson,
  stringifyJson,
  type Warning,
} from "@proto/core";
import { validate } from "@proto/wire";
import { textIn, toToolResult } from "./from-wire.js";
import { toPrompt } from "./to-wire.js";
import * as wire from "./wire.js";

const noMessage = (what: string) => new ProtoError("unsupported", `${what} carries no message.`);

/** A message is a `chat.send`, a `chat` event, a `tools.invoke` or its reply, or a refusal. */
export const codec: Codec = {
  decode(bytes) {
    const json = parseJson(new TextDecoder().decode(bytes));
    const frame = validate(wire.frame, json, "frame");
    if (frame.type === "event") {
      if (frame.event !== "chat") throw noMessage(`The event ${frame.event}`);
      return fromChat(validate(wire.chatEvent, frame.payload, "frame"));
    }
    if (frame.type === "req") return fromRequest(frame.id, frame.method, frame.params);
    const correlationId = frame.id;
    if (!frame.ok)
      return createMessage(frame.error?.message ?? "", { correlationId, direction: "error" });
    const { data } = wire.toolReply.safeParse(frame.payload);
    if (!data) throw noMessage("This reply");
    const result: Part = { type: "tool-result", id: frame.id, ...toToolResult(data) };
    return createMessage([result], { correlationId, direction: "response" });
  },

  encode: (message, warn) => Buffer.from(stringifyJson(toFrame(message, warn))),
};

function fromRequest(id: string, method: string, params: Json | undefined): Message {
  if (method === "tools.invoke") {
    const { name, args = {} } = validate(wire.toolCall, params, "frame");
    return createMessage([{ type: "tool-call", id, name, arguments: args }], { id });
  }
  if (method !== "chat.send") throw noMessage(`The request ${method}`);
  const {
    sessionKey,
    message,
    idempotencyKey,
    attachments = [],
  } = validate(wire.chatSend, params, "frame");
  const files = attachments.map(
    ({ fileName, mimeType, content }): Part => ({
      type: "file",
      name: fileName,
      mediaType: mimeType,
      bytes: content,
    }),
  );
  const native = { openclaw: { sessionKey } };
  return createMessage([{ type: "text", text: message }, ...files], { id: idempotencyKey, native });
}

function fromChat({ runId, sessionKey, state, deltaText, message, errorMessage }: wire.ChatEvent) {
  const fields = { correlationId: runId, native: { openclaw: { sessionKey } } };
  if (state === "delta")
    return createMessage(deltaText ?? "", { ...fields, direction: "notification" });
  if (state === "error")
    return createMessage(errorMessage ?? "", { ...fields, direction: "error" });
  if (!message) throw noMessage(`A chat event in the state ${state}`);
  return createMessage(textIn(message.content), { ...fields, direction: "response" });
}

function toFrame(message: Message, warn: (warning: Warning) => void): JsonObject {
  const { id, direction, parts, correlationId: runId = id } = message;
  for (const field of ["source", "target", "metadata"] as const)
    if (message[field])
      warn({ feature: field, message: `OpenClaw has no field for the ${field}.` });
  const [only] = parts.length === 1 ? parts : [];
  if (direction === "request" && only?.type === "tool-call") {
    const params = { name: only.name, args: only.arguments };
    return { type: "req", id, method: "tools.invoke", params };
  }
  const { sessionKey = "main" } = message.native?.openclaw ?? {};
  const prompt = toPrompt(parts, warn);
  if (direction === "request") {
    const params = { ...prompt, sessionKey, idempotencyKey: id };
    return { type: "req", id, method: "chat.send", params };
  }
  if (prompt.attachments) warn({ feature: "file", message: "A chat event carries no file." });
  const text = prompt.message;
  const state = {
    notification: { state: "delta", deltaText: text },
    response: { state: "final", message: { role: "assistant", content: [{ type: "text", text }] } },
    error: { state: "error", errorMessage: text },
  }[direction];
  return { type: "event", event: "chat", payload: { runId, sessionKey, seq: 0, ...state } };
}

export const detect: Adapter["detect"] = ({ json }) =>
  isJsonObject(json) && !("jsonrpc" in json) && wire.frame.safeParse(json).success
    ? "certain"
    : undefined;
