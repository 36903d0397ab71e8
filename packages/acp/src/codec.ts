import {
  type Codec,
  type Context,
  createMessage,
  type Message,
  type Part,
  ProtoError,
  renderPart,
} from "@proto/core";
import { decodeRpc, encodeRpc, type RpcMessage, validate } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { fromBlock } from "./from-wire/content.js";
import { fromPrompt } from "./from-wire/prompt.js";
import { keep, kept, present } from "./native.js";
import { toBlock } from "./to-wire/content.js";
import { toPrompt } from "./to-wire/prompt.js";
import { toChunk, toNotification } from "./to-wire/update.js";
import { chunk, promptRequest, type SessionNotification, sessionNotification } from "./wire.js";

/** A request is a `session/prompt`; any other message is an `agent_message_chunk` update. */
export const codec: Codec = {
  decode(bytes) {
    const rpc = decodeRpc(new TextDecoder().decode(bytes));
    if (rpc.kind === "invalid") {
      const code = rpc.error.code === rpcCodes.parseError ? "malformed" : "invalid_request";
      throw new ProtoError(code, rpc.error.message, { cause: rpc.error });
    }
    if (rpc.kind === "request" && rpc.method === "session/prompt") {
      const request = validate(promptRequest, rpc.params, "prompt");
      return { ...fromPrompt(request), correlationId: request.sessionId };
    }
    if (rpc.kind === "notification" && rpc.method === "session/update") {
      const notification = validate(sessionNotification, rpc.params, "update");
      if (notification.update.sessionUpdate === "agent_message_chunk")
        return fromChunk(notification);
    }
    const message = "Expected an ACP session/prompt request or an agent_message_chunk update.";
    throw new ProtoError("unsupported", message);
  },
  encode: (message, warn) => new TextEncoder().encode(encodeRpc(toRpc(message, warn))),
};

function fromChunk({ sessionId, update, ...outer }: SessionNotification): Message {
  const {
    sessionUpdate: _variant,
    content,
    messageId,
    _meta: metadata,
    ...rest
  } = validate(chunk, update, "update");
  return createMessage([fromBlock(content)], {
    id: messageId,
    correlationId: sessionId,
    direction: "response",
    metadata,
    ...keep({ ...rest, $params: present(outer) }),
  });
}

function toRpc(message: Message, warn: Context["warn"]): RpcMessage {
  const { id, correlationId: sessionId = id, metadata } = message;
  if (message.direction === "request") {
    const params = { ...toPrompt(message, warn), sessionId };
    return { kind: "request", id, method: "session/prompt", params };
  }
  if (message.direction === "error")
    warn({ feature: "direction", message: "An error was sent as the agent's message." });
  const content = toBlock(onePart(message.parts, warn), warn);
  const update = toChunk(content, { ...kept(message), messageId: id, _meta: metadata });
  const params = { ...toNotification(update), sessionId };
  return { kind: "notification", method: "session/update", params };
}

function onePart(parts: readonly Part[], warn: Context["warn"]): Part {
  const [first, second] = parts;
  if (first && !second) return first;
  if (parts.some((part) => part.type !== "text" || part.native?.acp))
    warn({
      feature: "parts",
      message: "An ACP update holds one part, so all were joined as text.",
    });
  return { type: "text", text: parts.map(renderPart).join("\n") };
}
